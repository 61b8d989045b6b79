import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { installedPath } from '#base';
import { adapterDigest, JavaInstallation } from '../../packages/hadoop/java/installation.ts';

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'howdah', 'java');

/** For the hook that calls `sharedJava`, which may have to download and compile. */
export const SET_UP_TIMEOUT_MS = 600_000;

export const javaIsMissing = ['javac', 'mvn'].some((program) => spawnSync('which', [program]).status !== 0);

/** The variable that gives a command one `howdah java setup`, which all tests share until the adapter changes. */
export async function sharedJava(): Promise<{ HOWDAH_JAVA_DIR: string }> {
  const env = { HOWDAH_JAVA_DIR: join(CACHE, adapterDigest().slice(0, 16)) };
  const { root, stamp } = new JavaInstallation(env.HOWDAH_JAVA_DIR);
  mkdirSync(CACHE, { recursive: true });
  const script = ['sh', '-c', '[ -e "$0" ] || exec "$@"', stamp];
  const setUp = [process.execPath, installedPath('dist/howdah.js'), 'java', 'setup'];
  await promisify(execFile)('flock', [`${root}.lock`, ...script, ...setUp], { env: { ...process.env, ...env } });
  return env;
}
