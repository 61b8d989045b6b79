import { isUtf8 } from 'node:buffer';
import { buffer } from 'node:stream/consumers';
import { formatBytes, HowdahError } from '#base';
import type { FileReader } from '#client';
import { firstLineEnd, LineAssembler, withLfEndings, type Codec } from '#formats';
import type { PreviewEnd } from '#web';
import { atEnd, PREVIEW_LIMITS, type Excerpt } from './excerpt.ts';

const DUMPED_BYTES = 4096;
const BYTES_PER_DUMP_LINE = 16;
const SPACE = 0x20;
const TEXT_CONTROLS = Buffer.from('\t\n\f\r\u001b');
const BINARY_SHARE = 0.03;
const NOT_UTF8 = 'This is not UTF-8 text, which TypeScript jobs need. `iconv` converts it.';

/** Some of a file's content, and where it starts. */
interface Window {
  bytes: Buffer;
  offset: number;
  reachesEnd: boolean;
}

export async function textExcerpt(reader: FileReader, codec: Codec | undefined, end: PreviewEnd): Promise<Excerpt> {
  const head = await headOf(reader, codec);
  const shown = end === 'head' || head.reachesEnd ? head : await tailOf(reader, codec);
  const compression = codec ? `, ${codec.name}` : '';
  if (isBinary(head.bytes.subarray(0, DUMPED_BYTES))) {
    const isWhole = head.reachesEnd && head.bytes.length <= DUMPED_BYTES;
    const lines = hexDump(shown, end);
    return { kind: 'binary', format: `Binary${compression}`, lines, pairs: [], opening: [], isWhole, notes: [] };
  }
  const text = wholeLinesOf(shown);
  const lines = decode(text);
  return {
    kind: 'text',
    format: `Text${compression}`,
    lines: atEnd(lines, end),
    pairs: [],
    opening: atEnd(shown === head ? lines : decode(wholeLinesOf(head)), 'head'),
    isWhole: head.reachesEnd && lines.length <= PREVIEW_LIMITS.lines,
    // A line that the window cuts may be cut within a character.
    notes: isUtf8(text) || text.length === PREVIEW_LIMITS.bytes ? [] : [NOT_UTF8],
  };
}

/** A stray control character does not make a text binary, and nor do a log's colour codes. */
function isBinary(sample: Buffer): boolean {
  const controls = sample.filter((byte) => byte < SPACE && !TEXT_CONTROLS.includes(byte));
  return controls.length > BINARY_SHARE * sample.length;
}

async function headOf(reader: FileReader, codec: Codec | undefined): Promise<Window> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of codec ? codec.decompress(reader.read()) : reader.read(0, PREVIEW_LIMITS.bytes + 1)) {
    chunks.push(chunk);
    if ((length += chunk.length) > PREVIEW_LIMITS.bytes) break;
  }
  const bytes = Buffer.concat(chunks, Math.min(length, PREVIEW_LIMITS.bytes));
  return { bytes, offset: 0, reachesEnd: length <= PREVIEW_LIMITS.bytes };
}

async function tailOf(reader: FileReader, codec: Codec | undefined): Promise<Window> {
  if (!codec) {
    const offset = reader.status.length - PREVIEW_LIMITS.bytes;
    return { bytes: await buffer(reader.read(offset)), offset, reachesEnd: true };
  }
  let bytes = Buffer.alloc(0);
  let length = 0;
  for await (const chunk of codec.decompress(reader.read())) {
    if ((length += chunk.length) > PREVIEW_LIMITS.scannedBytes) {
      const limit = formatBytes(PREVIEW_LIMITS.scannedBytes);
      throw new HowdahError(
        'LIMIT_EXCEEDED',
        `The end of a compressed file is reached only by reading all of it, and a preview stops at ${limit}. ` +
          'Use `howdah fs -text FILE | tail`.',
      );
    }
    bytes = Buffer.concat([bytes, chunk]).subarray(-PREVIEW_LIMITS.bytes);
  }
  return { bytes, offset: length - bytes.length, reachesEnd: true };
}

/** Without the lines that the window cuts, unless there is no other. */
function wholeLinesOf({ bytes, offset, reachesEnd }: Window): Buffer {
  const rest = offset > 0 ? bytes.subarray(Math.max(0, firstLineEnd(bytes))) : bytes;
  const whole = reachesEnd ? rest : Buffer.concat(new LineAssembler().push(rest));
  return whole.length > 0 ? whole : bytes;
}

function decode(text: Buffer): string[] {
  return text.length === 0 ? [] : new TextDecoder().decode(withLfEndings(text)).split('\n').slice(0, -1);
}

function hexDump({ bytes, offset }: Window, end: PreviewEnd): string[] {
  const start = end === 'head' ? 0 : Math.max(0, bytes.length - DUMPED_BYTES);
  const lines: string[] = [];
  for (let at = start; at < Math.min(bytes.length, start + DUMPED_BYTES); at += BYTES_PER_DUMP_LINE) {
    const row = bytes.subarray(at, at + BYTES_PER_DUMP_LINE);
    const digits = row
      .toString('hex')
      .replaceAll(/../g, '$& ')
      .padEnd(3 * BYTES_PER_DUMP_LINE);
    const letters = row.toString('latin1').replaceAll(/[^ -~]/g, '.');
    lines.push(`${(offset + at).toString(16).padStart(8, '0')}  ${digits} ${letters}`);
  }
  return lines;
}
