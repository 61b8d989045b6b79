import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { installedPath } from '#base';
import { runProgram, type CommandOptions } from '../../packages/cluster/testing.ts';

export const tokenIn = (text: string) => /howdah\.[\w-]{43}\.\S+/.exec(text)![0];

/** Homes that stand for hosts and clients, all on this machine's loopback. Call `close`. */
export function loopbackHomes() {
  const directory = mkdtempSync(join(tmpdir(), 'howdah-homes-'));
  const roots = new Set<string>();

  function home(name: string) {
    const root = join(directory, name);
    roots.add(name);
    const env = { ...process.env, HOWDAH_HOME: root, NODE_EXTRA_CA_CERTS: undefined };
    const run = (args: string[], options?: CommandOptions, script = installedPath('dist/howdah.js')) =>
      runProgram(process.execPath, [script, ...args], { ...options, env });
    const succeed = async (args: string[], options?: CommandOptions) => {
      const { code, stdout, stderr } = await run(args, options);
      expect(code, stdout + stderr).toBe(0);
      return stdout;
    };
    const read = (file: string) => JSON.parse(readFileSync(join(root, file), 'utf8'));
    return {
      root,
      env,
      run,
      succeed,
      read,
      /** What a command that must fail says. */
      async refusal(args: string[], options?: CommandOptions) {
        const { code, stdout, stderr } = await run(args, options);
        expect(code, stdout).not.toBe(0);
        return stderr;
      },
      init: (...args: string[]) => succeed(['init', '--address=localhost', '--ports=auto', `--name=${name}`, ...args]),
      /** `printed` holds a join command. */
      join: (printed: string, ...args: string[]) =>
        succeed(['join', /join (\S+:\d+)/.exec(printed)![1], '--ports=auto', `--name=${name}`, ...args], {
          input: tokenIn(printed),
        }),
      address: () => `localhost:${read('cluster.json').ports.namenode}`,
      daemons: async (...flags: string[]) => JSON.parse(await succeed(['jps', '--json', ...flags])),
    };
  }

  return {
    directory,
    home,
    async close() {
      await Promise.all([...roots].map((name) => home(name).run(['stop'])));
      rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
