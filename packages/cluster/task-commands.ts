import { chmodSync, cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from './home.ts';

/** Tasks under accounts of their own cannot enter the home, so `hadoop` and the rest are copied out for them. */
export function publishCommands(home: Home, trackerDirectory: string): string {
  const directory = join(trackerDirectory, 'bin');
  cpSync(home.hadoop('bin'), directory, { recursive: true });
  for (const name of ['.', ...readdirSync(directory)]) chmodSync(join(directory, name), 0o755);
  return directory;
}
