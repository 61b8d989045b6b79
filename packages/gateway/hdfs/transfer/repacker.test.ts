import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checksumsMatch, chunkStart, computeChecksums } from '#formats';
import { Repacker } from './repacker.ts';

const DATA = Buffer.from(Array.from({ length: 2 ** 21 }, (_, index) => index % 251));

test('whatever the flushes, the pipeline gets each byte once, in packets that it accepts', async () => {
  const sizes = fc.array(fc.oneof(fc.nat(1100), fc.constant(65_024)), { maxLength: 30 });
  const property = fc.asyncProperty(sizes, fc.boolean(), async (steps, resendsChunk) => {
    const [stored, acknowledged] = [[], []];
    const pipeline = {
      length: 0,
      room: async () => undefined,
      async send({ data, checksums }) {
        expect(checksumsMatch(data, checksums)).toBe(true);
        if (this.length % 512 > 0) expect((this.length % 512) + data.length).toBeLessThanOrEqual(512);
        this.length += data.length;
        stored.push(data);
      },
    };
    const repacker = new Repacker(pipeline, { type: 'CRC32C', chunkBytes: 512 }, (done) => acknowledged.push(done));
    let end = 0;
    for (const [sequence, size] of [...steps, 0].entries()) {
      const offset = resendsChunk ? chunkStart(end) : end;
      const data = DATA.subarray(offset, (end += size));
      const last = sequence === steps.length;
      const content = { data: [data], dataBytes: data.length, checksums: computeChecksums(data) };
      await repacker.add({ offset, sequence, last, sync: false, ...content });
    }
    await repacker.allAcknowledged();
    expect(Buffer.concat(stored).equals(DATA.subarray(0, end))).toBe(true);
    expect(acknowledged).toEqual([...Array(steps.length + 1).keys()]);
  });
  await fc.assert(property, { seed: 1 });
});
