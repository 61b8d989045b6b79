/** `12,345`. The UI is in English, so its numbers are too. */
export const formatNumber = (value: number | bigint): string => value.toLocaleString('en');

/** `1 block`, `2 blocks`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatNumber(count)} ${count === 1 ? noun : plural}`;
}

/** Whether a cell of a table looks like a number, however its country writes them. */
export function isNumeric(cell: string): boolean {
  return /^[-+]?[$€£]?\d[\d.,]*(e[-+]?\d+)?%?$/i.test(cell.trim());
}
