import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { installedPath } from '#base';

export { howdahVersion } from '#rpc';

export const HOWDAH_SCRIPT = installedPath('dist/howdah.js');

/** One word to a POSIX shell, whatever is in it. */
export function shellQuote(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** What this user types to run Howdah, for hints that work when pasted. */
export function howdahCommand(): string {
  // npm puts a project's commands on PATH only for as long as it runs.
  const lasting = (process.env.PATH ?? '').split(delimiter).filter((entry) => !entry.endsWith('node_modules/.bin'));
  if (lasting.some((directory) => existsSync(join(directory, 'howdah')))) return 'howdah';
  return process.env.npm_command === undefined ? shellQuote(HOWDAH_SCRIPT) : 'npx howdah';
}
