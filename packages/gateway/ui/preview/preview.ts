import { buffer } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { hasCode, HowdahError } from '#base';
import { findInputFiles, type Dfs } from '#client';
import { codecOfFile, isSequenceFile } from '#formats';
import { counted, type Preview, type PreviewEnd, type Table } from '#web';
import { atEnd, PREVIEW_LIMITS, shortened, type Excerpt } from './excerpt.ts';
import { pairsExcerpt } from './pairs-excerpt.ts';
import { layoutOf, rowsOf } from './table.ts';
import { textExcerpt } from './text-excerpt.ts';

/** A record of a SequenceFile is held whole, so only a few previews are made at once. */
const inTurn = pLimit(4);

type Part = Excerpt & { path: string };

/** One end of a file, or of all the files that a job would read in a directory, taken as one. */
export function previewOf(dfs: Dfs, path: string, end: PreviewEnd): Promise<Preview> {
  return inTurn(async () => {
    const { parts, isWhole } = await partsOf(dfs, await pathsUnder(dfs, path), end);
    const lines = parts.flatMap((part) => part.lines);
    const table = tableOf(parts, end);
    const isWide = table?.rows.some((row) => row.length > PREVIEW_LIMITS.columns);
    const columnsNote = isWide ? [`The table shows the first ${PREVIEW_LIMITS.columns} columns.`] : [];
    return {
      format: [...new Set(parts.map(({ format }) => format))].join('; '),
      lines: atEnd(lines, end).map(shortened),
      table: table && {
        caption: table.caption.map(shortened),
        header: table.header && narrowed(table.header),
        rows: atEnd(table.rows, end).map(narrowed),
      },
      isBinary: parts.some(({ kind }) => kind === 'binary'),
      isWhole: isWhole && lines.length <= PREVIEW_LIMITS.lines,
      notes: [...new Set(parts.flatMap(({ notes }) => notes)), ...columnsNote],
    };
  });
}

const narrowed = (row: string[]): string[] => row.slice(0, PREVIEW_LIMITS.columns).map(shortened);

async function pathsUnder(dfs: Dfs, path: string): Promise<string[]> {
  const { files, directories } = await dfs.contentSummary(path);
  if (directories === 0) return [path];
  if (files + directories > PREVIEW_LIMITS.directoryFiles) {
    const limit = counted(PREVIEW_LIMITS.directoryFiles, 'file');
    throw new HowdahError('LIMIT_EXCEEDED', `A directory is shown as one table only if it holds at most ${limit}.`);
  }
  return (await findInputFiles(dfs, path, 'read')).filter(({ length }) => length > 0).map((file) => file.path);
}

/** Opens files from the end in question, until there is enough to show. They are returned in their own order. */
async function partsOf(dfs: Dfs, paths: string[], end: PreviewEnd): Promise<{ parts: Part[]; isWhole: boolean }> {
  const parts: Part[] = [];
  let lines = 0;
  let characters = 0;
  for (const path of (end === 'head' ? paths : paths.toReversed()).slice(0, PREVIEW_LIMITS.openedFiles)) {
    const part = { ...(await excerptOf(dfs, path, end)), path };
    parts.push(part);
    lines += part.lines.length;
    characters += part.lines.reduce((sum, line) => sum + line.length, 0);
    if (!part.isWhole || lines >= PREVIEW_LIMITS.lines || characters >= PREVIEW_LIMITS.bytes) break;
  }
  const isWhole = parts.length === paths.length && parts.every((part) => part.isWhole);
  return { parts: end === 'head' ? parts : parts.reverse(), isWhole };
}

async function excerptOf(dfs: Dfs, path: string, end: PreviewEnd): Promise<Excerpt> {
  const reader = await dfs.open(path);
  const firstBytes = await buffer(reader.read(0, 4));
  const codec = codecOfFile(path, firstBytes);
  try {
    return await (isSequenceFile(firstBytes) ? pairsExcerpt(reader, end) : textExcerpt(reader, codec, end));
  } catch (cause) {
    if (!hasCode(cause, 'BAD_INPUT', 'UNSUPPORTED')) throw cause;
    throw new HowdahError(cause.code, `Cannot read ${path}. ${cause.message}`, { path, cause });
  }
}

function tableOf(parts: readonly Part[], end: PreviewEnd): Table | null {
  const [first] = parts;
  if (!first || parts.some(({ kind }) => kind !== first.kind) || first.kind === 'binary') return null;
  if (first.kind === 'pairs')
    return { caption: [], header: ['Key', 'Value'], rows: parts.flatMap(({ pairs }) => pairs) };
  const layout = layoutOf(
    first.path,
    atEnd(
      parts.flatMap(({ opening }) => opening),
      'head',
    ),
  );
  if (!layout) return null;
  const rows = parts.flatMap(({ lines, isWhole }) => rowsOf(lines, layout, isWhole ? 'whole' : end));
  return { caption: layout.caption, header: layout.header, rows };
}
