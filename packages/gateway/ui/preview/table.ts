import { endsInsideQuotes, parseCsvRecord } from '#formats';
import { isNumeric, type PreviewEnd, type Table } from '#web';

const SEPARATORS = ['\t', ',', ';', '|'];
/** Without a name that says so, text is a table only if this share of its rows have equally many fields. */
const REGULAR_SHARE = 0.9;
/** Fewer lines of prose could have equally many commas by chance. */
const CONVINCING_ROWS = 3;
const MAX_CAPTION_ROWS = 5;
/** A quote that stays open for longer is taken for a stray one. */
const MAX_LINES_PER_ROW = 100;

interface Syntax {
  separator: string;
  hasQuotes: boolean;
  /** The header has a space after each separator, which shows that such spaces are not data. */
  isSpaced?: boolean;
}

/** How a file's lines make rows, as judged from its first ones. */
export interface Layout extends Syntax, Pick<Table, 'caption' | 'header'> {
  width: number;
}

/** `undefined` for text that has no columns. */
export function layoutOf(path: string, opening: readonly string[]): Layout | undefined {
  const isNamed = /\.[ct]sv(\.\w+)?$/i.test(path);
  // Excel's way to name the separator.
  const declared = /^sep=(.)$/.exec(opening[0] ?? '')?.[1];
  const lines = declared ? opening.slice(1) : opening;
  const [best] = (declared ? [declared] : SEPARATORS)
    .map((separator) => {
      // To Hadoop's text output, a quote is a character like any other.
      const hasQuotes = isNamed || separator !== '\t';
      const rows = split(lines, { separator, hasQuotes });
      return { separator, hasQuotes, rows, ...commonestWidth(rows) };
    })
    .filter(({ width, share, rows, separator }) => {
      const isRegular = share >= REGULAR_SHARE && (separator === '\t' || rows.length >= CONVINCING_ROWS);
      return width > 1 && (isNamed || isRegular);
    })
    .sort((a, b) => b.share - a.share || (a.separator === '\t' ? -1 : b.separator === '\t' ? 1 : b.width - a.width));
  if (!best) return undefined;

  const { separator, hasQuotes, width, rows } = best;
  const firstFull = rows.findIndex((row) => row.filter(isFilled).length > 1);
  const titles = isNamed && firstFull <= MAX_CAPTION_ROWS ? Math.max(0, firstFull) : 0;
  const [first, second] = rows.slice(titles);
  const hasHeader = isHeader(first!, second, isNamed);
  return {
    separator,
    hasQuotes,
    isSpaced: hasHeader && first!.slice(1).every((name) => name.startsWith(' ')),
    width,
    caption: hasHeader ? rows.slice(0, titles).map((row) => row.find(isFilled)!) : [],
    header: hasHeader ? first!.map((name) => name.trim()) : null,
  };
}

/** The rows of data in a file's lines, or in those at one of its ends. */
export function rowsOf(lines: readonly string[], layout: Layout, extent: PreviewEnd | 'whole'): string[][] {
  if (extent === 'tail') {
    // They may start within a quoted field, and the guess that gives more regular rows wins.
    const misfits = (rows: string[][]): number => rows.filter((row) => row.length !== layout.width).length;
    const outside = split(lines, layout);
    const inside = layout.hasQuotes ? split(lines.slice(endOfRow(lines, 0, layout, true) ?? 0), layout) : outside;
    return inside.length > 0 && misfits(inside) < misfits(outside) ? inside : outside;
  }
  const rows = split(lines[0] === `sep=${layout.separator}` ? lines.slice(1) : lines, layout, extent === 'head');
  const { caption, header } = layout;
  const startsWithHeader = header?.every((name, index) => rows[caption.length]?.[index]?.trim() === name);
  return startsWithHeader ? rows.slice(caption.length + 1) : rows;
}

/** Empty rows are left out, as jobs leave them out. One that is not valid CSV is shown as it is, unless we cut it. */
function split(lines: readonly string[], syntax: Syntax, isCut = false): string[][] {
  if (!syntax.hasQuotes) return lines.filter(isFilled).map((line) => line.split(syntax.separator));
  const rows: string[][] = [];
  for (let start = 0; start < lines.length;) {
    const end = endOfRow(lines, start, syntax, false);
    if (end === undefined && isCut && lines.length - start <= MAX_LINES_PER_ROW) break;
    const text = lines.slice(start, (start = end ?? start + 1)).join('\n');
    rows.push(parseCsvRecord(text, syntax.separator, syntax.isSpaced) ?? [text]);
  }
  return rows.filter((row) => row.some(isFilled));
}

function endOfRow(lines: readonly string[], start: number, { separator }: Syntax, inside: boolean): number | undefined {
  for (let at = start; at < Math.min(lines.length, start + MAX_LINES_PER_ROW); at++) {
    if (!(inside = endsInsideQuotes(lines[at]!, inside, separator))) return at + 1;
  }
  return undefined;
}

function commonestWidth(rows: readonly string[][]): { width: number; share: number } {
  const counts = new Map<number, number>();
  for (const { length } of rows) counts.set(length, (counts.get(length) ?? 0) + 1);
  const [width = 0, count = 0] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [];
  return { width, share: count / Math.max(1, rows.length) };
}

/** A header has words where the next row has numbers. A CSV file is also taken to have one if both have only words. */
function isHeader(first: readonly string[], second: readonly string[] | undefined, isNamed: boolean): boolean {
  if (first.some(isNumeric)) return false;
  return isNamed || (first.every(isFilled) && (second?.some(isNumeric) ?? false) && first.length > 2);
}

function isFilled(field: string): boolean {
  return field.trim() !== '';
}
