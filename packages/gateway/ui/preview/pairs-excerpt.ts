import type { FileReader } from '#client';
import { ByteBuffer, BYTES, openSequenceFile, TEXT, type SequenceFile, type WritableType } from '#formats';
import type { PreviewEnd } from '#web';
import { atEnd, PREVIEW_LIMITS, shortened, type Excerpt } from './excerpt.ts';

/** A character of UTF-8 takes at most this many bytes for each unit of a string's length. */
const BYTES_PER_CHARACTER = 3;

export async function pairsExcerpt(reader: FileReader, end: PreviewEnd): Promise<Excerpt> {
  const file = await openSequenceFile((start) => reader.read(start));
  const { pairs, isWhole } = await (end === 'head' ? firstPairs(file) : lastPairs(file, reader.status.length));
  const [keyType, valueType] = [file.keyType, file.valueType].map(({ className }) => className.split('.').at(-1));
  const compression = file.compression ? `, ${file.compression.codec.name}` : '';
  return {
    kind: 'pairs',
    format: `SequenceFile of ${keyType} and ${valueType}${compression}`,
    lines: pairs.map((pair) => pair.join('\t')),
    pairs,
    opening: [],
    isWhole,
    notes: pairs.length === 0 && !isWhole ? ['No record starts near enough to the end for a preview.'] : [],
  };
}

type Found = Pick<Excerpt, 'pairs' | 'isWhole'>;

async function firstPairs(file: SequenceFile): Promise<Found> {
  const pairs: string[][] = [];
  let characters = 0;
  for await (const batch of textPairs(file, 0)) {
    for (const pair of batch) {
      if (pairs.length === PREVIEW_LIMITS.lines || characters > PREVIEW_LIMITS.bytes) return { pairs, isWhole: false };
      pairs.push(pair);
      characters += pair[0]!.length + pair[1]!.length;
    }
  }
  return { pairs, isWhole: true };
}

/** A reader can start only at a marker, so this looks further and further back until it has passed one. */
async function lastPairs(file: SequenceFile, length: number): Promise<Found> {
  for (let distance = PREVIEW_LIMITS.bytes; distance <= PREVIEW_LIMITS.scannedBytes; distance *= 2) {
    const start = Math.max(0, length - distance);
    let pairs: string[][] = [];
    let count = 0;
    for await (const batch of textPairs(file, start)) {
      const added = [...batch];
      count += added.length;
      pairs = atEnd(pairs.concat(added), 'tail');
    }
    if (count > 0 || start === 0) return { pairs, isWhole: start === 0 && count === pairs.length };
  }
  return { pairs: [], isWhole: false };
}

/** Each batch is valid until the next is asked for. */
async function* textPairs(file: SequenceFile, start: number): AsyncGenerator<Iterable<string[]>> {
  const out = ByteBuffer.allocate(0);
  const textOf = (type: WritableType, data: ByteBuffer, from: number, to: number): string => {
    const room = type === TEXT || type === BYTES ? BYTES_PER_CHARACTER * (PREVIEW_LIMITS.lineCharacters + 1) : Infinity;
    out.length = 0;
    type.appendText(out, data, from, Math.min(to, from + room));
    return shortened(out.bytes.toString('utf8', 0, out.length));
  };
  for await (const { data, bounds, count } of file.pairs({ start, end: Infinity })) {
    yield (function* () {
      for (let at = 0; at < 4 * count; at += 4) {
        yield [
          textOf(file.keyType, data, bounds[at]!, bounds[at + 1]!),
          textOf(file.valueType, data, bounds[at + 2]!, bounds[at + 3]!),
        ];
      }
    })();
  }
}
