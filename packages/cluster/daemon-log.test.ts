import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchDirectory } from '../../test/support/scratch.ts';
import { divertConsole, RotatingLog } from './daemon-log.ts';

test('only the latest lines are kept, across restarts too', () => {
  const directory = scratchDirectory();
  for (const lines of ['1234', '567']) {
    const log = new RotatingLog(join(directory, 'd.log'), 6);
    for (const line of lines) log.write(`${line}\n`);
  }
  const files = readdirSync(directory).map((name) => [name, readFileSync(join(directory, name), 'utf8')]);
  expect(Object.fromEntries(files)).toEqual({ 'd.log': '7\n', 'd.log.1': '4\n5\n6\n' });
});

test('a full disk does not stop the daemon', () => {
  expect(() => new RotatingLog('/dev/full').write('line\n')).not.toThrow();
});

test('what a library prints goes to the log', () => {
  const original = { ...console };
  onTestFinished(() => void Object.assign(console, original));
  const warn = vi.fn();
  divertConsole({ warn });
  console.error('%d channels', 3);
  expect(warn.mock.calls).toEqual([['3 channels']]);
});
