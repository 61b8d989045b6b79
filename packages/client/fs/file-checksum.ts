import { createHash } from 'node:crypto';
import { CHUNK_BYTES, chunkStart, computeChecksums, crc32c } from '#formats';
import type { BlockRange, FileReader, FileStatus } from './file-system.ts';

export type ChecksumMode = 'MD5MD5CRC' | 'COMPOSITE_CRC';

export interface FileChecksum {
  algorithm: string;
  bytes: Buffer;
}

/** The checksum that HDFS would give the file. It reads all of it. */
export async function fileChecksum(reader: FileReader, mode: ChecksumMode): Promise<FileChecksum> {
  if (mode === 'COMPOSITE_CRC') return { algorithm: 'COMPOSITE-CRC32C', bytes: await crcOf(reader.read()) };

  const digests: Buffer[] = [];
  for (const { offset, length } of reader.blocks) digests.push(await md5OfCrcs(reader.read(offset, offset + length)));
  // Hadoop digests the whole of the buffer that it collected them in, which starts at 32 bytes and doubles.
  const joined = Buffer.concat(digests);
  const padded = Buffer.concat([joined], Math.max(32, 2 ** Math.ceil(Math.log2(joined.length))));

  const bytesPerCrc = digests.length === 0 ? 0 : CHUNK_BYTES;
  const crcsPerBlock = digests.length > 1 ? Math.ceil(reader.blocks[0]!.length / CHUNK_BYTES) : 0;
  const header = Buffer.alloc(12);
  header.writeUInt32BE(bytesPerCrc, 0);
  header.writeBigUInt64BE(BigInt(crcsPerBlock), 4);
  return {
    algorithm: `MD5-of-${crcsPerBlock}MD5-of-${bytesPerCrc}${digests.length === 0 ? 'CRC32' : 'CRC32C'}`,
    bytes: Buffer.concat([header, createHash('md5').update(padded).digest()]),
  };
}

/** The blocks of a file that was written in one go. */
export function evenBlocks({ length, blockSize }: Pick<FileStatus, 'length' | 'blockSize'>): BlockRange[] {
  const size = blockSize || length || 1;
  return Array.from({ length: Math.ceil(length / size) }, (_, index) => ({
    offset: index * size,
    length: Math.min(size, length - index * size),
    hosts: [],
  }));
}

/** A block's part in its file's checksum. */
export function blockChecksum(block: AsyncIterable<Buffer>, mode: ChecksumMode): Promise<Buffer> {
  return mode === 'COMPOSITE_CRC' ? crcOf(block) : md5OfCrcs(block);
}

async function crcOf(content: AsyncIterable<Buffer>): Promise<Buffer> {
  let crc = 0;
  for await (const chunk of content) crc = crc32c(chunk, crc);
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(crc);
  return bytes;
}

async function md5OfCrcs(block: AsyncIterable<Buffer>): Promise<Buffer> {
  const md5 = createHash('md5');
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of block) {
    const data = rest.length === 0 ? chunk : Buffer.concat([rest, chunk]);
    md5.update(computeChecksums(data.subarray(0, chunkStart(data.length))));
    rest = data.subarray(chunkStart(data.length));
  }
  return md5.update(computeChecksums(rest)).digest();
}
