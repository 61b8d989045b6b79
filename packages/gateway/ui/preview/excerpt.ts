import { KIB, MIB } from '#base';
import type { PreviewEnd } from '#web';

export const PREVIEW_LIMITS = {
  lines: 1000,
  /** Of content, after any decompression. */
  bytes: 256 * KIB,
  lineCharacters: 5000,
  /** How much is read or decompressed on the way to the end of a file that cannot be entered anywhere. */
  scannedBytes: 32 * MIB,
  /** For a directory: how many files it may hold, and how many of them are opened. */
  directoryFiles: 10_000,
  openedFiles: 100,
  columns: 200,
};

/** One end of one file. */
export interface Excerpt {
  kind: 'text' | 'pairs' | 'binary';
  format: string;
  lines: string[];
  /** For `pairs`, the key and value of each line. */
  pairs: string[][];
  /** For `text`, the file's first lines, which is where a header would be. */
  opening: string[];
  isWhole: boolean;
  notes: string[];
}

/** As many items as a preview shows, from the end in question. */
export function atEnd<T>(items: readonly T[], end: PreviewEnd): T[] {
  return end === 'head' ? items.slice(0, PREVIEW_LIMITS.lines) : items.slice(-PREVIEW_LIMITS.lines);
}

/** The mark shows that there was more. */
export function shortened(text: string): string {
  return text.length > PREVIEW_LIMITS.lineCharacters ? `${text.slice(0, PREVIEW_LIMITS.lineCharacters)}…` : text;
}
