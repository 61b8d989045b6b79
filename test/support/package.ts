import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { installedPath } from '#base';
import { runProgram, type CommandOptions } from '../../packages/cluster/testing.ts';

/** Where .ci/install-deploy puts the current LTS release of Node, and docker-compose. */
export const TOOLS = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'howdah/node-24-and-compose/bin');

/** A directory that every account can read, for all the tests of a file. */
export function sharedDirectory(): (...steps: string[]) => string {
  let directory: string;
  beforeAll(() => chmodSync((directory = mkdtempSync(join(tmpdir(), 'howdah-shared-'))), 0o755));
  afterAll(() => rmSync(directory, { recursive: true, force: true }));
  return (...steps) => join(directory, ...steps);
}

/** Packing rebuilds dist/, which other tests are running, so it is done in a copy of the checkout. */
export function copySources(target: string): void {
  const root = installedPath('.');
  const list = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const paths = execFileSync('git', list, { cwd: root, encoding: 'utf8' }).split('\0').filter(Boolean);
  for (const path of paths) if (existsSync(join(root, path))) cpSync(join(root, path), join(target, path));
}

/** The output of a script that must succeed, run as from a user's shell and not from this project's npm script. */
export async function shell(script: string, { env, ...options }: CommandOptions = {}): Promise<string> {
  const outside = Object.entries(process.env).filter(([name]) => !/^(npm_|INIT_CWD$|HOWDAH_)/.test(name));
  const PATH = process.env.PATH!.replaceAll(/[^:]*node_modules\/\.bin:/g, '');
  const { code, stdout, stderr } = await runProgram('bash', ['-eo', 'pipefail', '-c', script], {
    ...options,
    env: { ...Object.fromEntries(outside), PATH, npm_config_prefer_offline: 'true', ...env },
  });
  if (code !== 0) throw new Error(`\`${script}\` exited with ${code}:\n${stdout}${stderr}`);
  return stdout;
}
