import { buffer } from 'node:stream/consumers';
import { hasCode, HowdahError } from '#base';
import type { FileReader } from '#client';
import { ByteBuffer, codecOfFile, isSequenceFile, LF, openSequenceFile } from '#formats';

const TAB = 0x09;

/** The content of a file as `-text` shows it. Like Hadoop, it knows gzip and SequenceFiles by their first bytes. */
export async function* decodeText(reader: FileReader): AsyncGenerator<Buffer> {
  const { path } = reader.status;
  const firstBytes = await buffer(reader.read(0, Math.min(4, reader.status.length)));
  const codec = codecOfFile(path, firstBytes);
  try {
    if (isSequenceFile(firstBytes)) yield* sequenceFileLines(reader);
    else yield* codec ? codec.decompress(reader.read()) : reader.read();
  } catch (cause) {
    if (!hasCode(cause, 'BAD_INPUT', 'UNSUPPORTED')) throw cause;
    throw new HowdahError(cause.code, `\`${path}': ${cause.message}`, { path, cause });
  }
}

async function* sequenceFileLines(reader: FileReader): AsyncGenerator<Buffer> {
  const file = await openSequenceFile((start) => reader.read(start));
  for await (const { data, bounds, count } of file.pairs()) {
    const out = ByteBuffer.allocate(0);
    for (let at = 0; at < 4 * count; at += 4) {
      file.keyType.appendText(out, data, bounds[at]!, bounds[at + 1]!);
      out.appendByte(TAB);
      file.valueType.appendText(out, data, bounds[at + 2]!, bounds[at + 3]!);
      out.appendByte(LF);
    }
    yield out.take(0);
  }
}
