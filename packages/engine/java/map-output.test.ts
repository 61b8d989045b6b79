import { mkdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import { scratchDirectory } from '../../../test/support/scratch.ts';
import { DamagedRunError } from '../sort/run-file.ts';
import { describeMapOutput, verifySegments } from './map-output.ts';

function mapOutputOf(...partitions: string[]) {
  const directory = scratchDirectory();
  const index = Buffer.alloc(24 * partitions.length);
  let file = Buffer.alloc(0);
  for (const [partition, records] of partitions.entries()) {
    const segment = Buffer.from(`${records}....`);
    segment.writeUInt32BE(crc32(records), records.length);
    index.writeBigInt64BE(BigInt(file.length), 24 * partition);
    index.writeBigInt64BE(BigInt(segment.length), 24 * partition + 16);
    file = Buffer.concat([file, segment]);
  }
  mkdirSync(join(directory, 'output'));
  writeFileSync(join(directory, 'output', 'file.out'), file);
  writeFileSync(join(directory, 'output', 'file.out.index'), index);
  return { file, ...describeMapOutput(directory, partitions.length) };
}

test('the digest tells whether two attempts wrote the same', () => {
  expect(mapOutputOf('ab', 'c').digest).toBe(mapOutputOf('ab', 'c').digest);
  expect(mapOutputOf('ab', 'c').digest).not.toBe(mapOutputOf('c', 'ab').digest);
});

test.each([
  ['changed', ({ path, file }) => writeFileSync(path, file.fill('!', 2_000_000, 2_000_001))],
  ['cut short', ({ path }) => truncateSync(path, 100)],
  ['gone', ({ path }) => rmSync(path)],
])('a segment that is %s is blamed on its map', (_, damage) => {
  const output = mapOutputOf('first', 'x'.repeat(3_000_000));
  verifySegments(output.segments.flat());
  damage(output);
  expect(() => verifySegments(output.segments[1]!)).toThrow(DamagedRunError);
});
