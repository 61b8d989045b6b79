import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { MIB } from '#base';
import type { MapOutput } from '../sort/collector.ts';
import { DamagedRunError, type Run } from '../sort/run-file.ts';

// Hadoop's map leaves one file, with a segment for each partition, and an index.
//
//   segment:      records | CRC32 of those bytes
//   index entry:  offset | length before compression | length, each 64-bit and big-endian

const INDEX_ENTRY_BYTES = 24;
const CHECKSUM_BYTES = 4;

export function describeMapOutput(scratchDirectory: string, partitions: number): MapOutput {
  const path = join(scratchDirectory, 'output', 'file.out');
  const index = readFileSync(`${path}.index`);
  const runs = Array.from({ length: partitions }, (_, partition) => ({
    path,
    offset: Number(index.readBigInt64BE(partition * INDEX_ENTRY_BYTES)),
    length: Number(index.readBigInt64BE(partition * INDEX_ENTRY_BYTES + 16)),
  }));
  const digest = withFile(path, (fd) => runs.reduce((sum, run) => crc32(storedChecksum(fd, run), sum), 0));
  return { path, segments: runs.map((run) => [run]), digest };
}

/** Hadoop checks a segment only at its end, when damage has long been blamed on the reducer and not on the map. */
export function verifySegments(runs: readonly Run[]): void {
  const buffer = Buffer.allocUnsafe(MIB);
  const isSound = (fd: number, run: Run): boolean => {
    const end = run.offset + run.length - CHECKSUM_BYTES;
    let sum = 0;
    for (let position = run.offset; position < end;) {
      const read = readSync(fd, buffer, 0, Math.min(buffer.length, end - position), position);
      if (read === 0) return false;
      sum = crc32(buffer.subarray(0, read), sum);
      position += read;
    }
    return sum === storedChecksum(fd, run).readUInt32BE();
  };
  for (const run of runs) {
    try {
      if (withFile(run.path, (fd) => isSound(fd, run))) continue;
    } catch {
      // A file that cannot be read is as lost as one that is damaged.
    }
    throw new DamagedRunError(run);
  }
}

function storedChecksum(fd: number, { offset, length }: Run): Buffer {
  const bytes = Buffer.alloc(CHECKSUM_BYTES);
  readSync(fd, bytes, 0, CHECKSUM_BYTES, offset + length - CHECKSUM_BYTES);
  return bytes;
}

function withFile<T>(path: string, use: (fd: number) => T): T {
  const fd = openSync(path, 'r');
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}
