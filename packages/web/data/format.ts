export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 999.5) return `${Math.max(0, Math.round(ms))} ms`;
  if (seconds < 60) return `${Number((ms / 1000).toFixed(seconds < 10 ? 1 : 0))} s`;
  const minutes = Math.floor(seconds / 60);
  const [large, small] =
    minutes < 60 ? [`${minutes} min`, `${seconds % 60} s`] : [`${Math.floor(minutes / 60)} h`, `${minutes % 60} min`];
  return small.startsWith('0') ? large : `${large} ${small}`;
}

const CLOCK = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const TIME = new Intl.DateTimeFormat('en', CLOCK);
const THIS_YEAR = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', ...CLOCK });
const OTHER_YEAR = new Intl.DateTimeFormat('en', { dateStyle: 'medium' });

export function formatTime(ms: number): string {
  const [date, now] = [new Date(ms), new Date()];
  if (date.toDateString() === now.toDateString()) return `Today, ${TIME.format(date)}`;
  return (date.getFullYear() === now.getFullYear() ? THIS_YEAR : OTHER_YEAR).format(date);
}

export const formatClock = (ms: number): string => TIME.format(ms);

export function formatMode(mode: number): string {
  const letters = Array.from('rwxrwxrwx', (letter, at) => (mode & (0o400 >> at) ? letter : '-'));
  if (mode & 0o1000) letters[8] = mode & 1 ? 't' : 'T';
  return letters.join('');
}

/** For CSS. */
export const percent = (fraction: number): string => `${100 * Math.min(1, Math.max(0, fraction || 0))}%`;

/** Control characters, and those that reorder text, cannot be seen and could make one name pass for another. */
const UNSEEN = /[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\ufeff]/gu;
const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

const escape = (character: string): string =>
  ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export const visibleName = (name: string): string => name.replace(UNSEEN, escape);

/** For content and logs, whose line breaks and tabs mean what they say. */
export function visibleText(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/[^\P{Cc}\n\t]/gu, escape);
}
