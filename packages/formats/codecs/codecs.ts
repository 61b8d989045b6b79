import { hasCode, messageOf } from '#base';
import type { Algorithm } from './algorithm.ts';
import { ChunkReader } from './chunk-reader.ts';

export interface Codec {
  readonly name: string;
  readonly className: string;
  /** With its dot. */
  readonly extension: string;
  /** Reads joined members to the end. Damage is `BAD_INPUT`; an error of `chunks` passes through. */
  decompress(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer>;
  compress(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer>;
}

const JAVA_PACKAGE = 'org.apache.hadoop.io.compress.';

// Each algorithm is imported on first use, since most processes need none.
export const CODECS: readonly Codec[] = [
  defineCodec('gzip', 'GzipCodec', '.gz', async () => (await import('./zlib.ts')).gzip),
  defineCodec('deflate', 'DefaultCodec', '.deflate', async () => (await import('./zlib.ts')).deflate),
  defineCodec('bzip2', 'BZip2Codec', '.bz2', async () => (await import('./bzip2/index.ts')).bzip2),
  defineCodec('snappy', 'SnappyCodec', '.snappy', async () => (await import('./snappy.ts')).snappy),
  defineCodec('lz4', 'Lz4Codec', '.lz4', async () => (await import('./lz4.ts')).lz4),
  defineCodec('zstd', 'ZStandardCodec', '.zst', async () => (await import('./zstd.ts')).loadZstd()),
];

export function codecOfPath(path: string): Codec | undefined {
  return CODECS.find(({ extension }) => path.endsWith(extension));
}

/** Like Hadoop's `fs -text`, it knows gzip by its first bytes, whatever the file is called. */
export function codecOfFile(path: string, firstBytes: Buffer): Codec | undefined {
  return firstBytes[0] === 0x1f && firstBytes[1] === 0x8b ? codecNamed('gzip') : codecOfPath(path);
}

/** Takes Hadoop's class name, with or without its package and `Codec`, or the short name, in any case. */
export function codecNamed(text: string): Codec | undefined {
  const wanted = bareName(text);
  return CODECS.find(({ name, className }) => wanted === name || wanted === bareName(className));
}

function bareName(className: string): string {
  const name = className.trim().toLowerCase();
  return name.slice(name.startsWith(JAVA_PACKAGE) ? JAVA_PACKAGE.length : 0).replace(/codec$/, '');
}

function defineCodec(name: string, simpleName: string, extension: string, load: () => Promise<Algorithm>): Codec {
  let loaded: Promise<Algorithm> | undefined;
  return {
    name,
    className: JAVA_PACKAGE + simpleName,
    extension,
    async *compress(chunks) {
      const algorithm = await (loaded ??= load());
      yield* algorithm.encode(blocksOf(chunks, algorithm.blockBytes));
    },
    async *decompress(chunks) {
      const algorithm = await (loaded ??= load());
      yield* decodeMembers(algorithm, new ChunkReader(chunks, `${name} data`));
    },
  };
}

async function* decodeMembers(algorithm: Algorithm, input: ChunkReader): AsyncGenerator<Buffer> {
  try {
    while (await input.fill(1)) yield* algorithm.decodeMember(input);
  } catch (error) {
    throw input.sourceFailed || hasCode(error, 'BAD_INPUT') ? error : input.damaged(messageOf(error), error);
  } finally {
    await input.close();
  }
}

/** Equal blocks make the compressed bytes independent of how the input was chunked. */
async function* blocksOf(chunks: AsyncIterable<Buffer>, blockBytes: number): AsyncGenerator<Buffer> {
  const input = new ChunkReader(chunks, 'data to compress');
  try {
    do {
      await input.fill(blockBytes);
      yield Buffer.from(await input.read(Math.min(blockBytes, input.available)));
    } while (await input.fill(1));
  } finally {
    await input.close();
  }
}
