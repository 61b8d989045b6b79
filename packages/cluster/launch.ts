import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { BULK_DATA_OPTIONS, identifyProcess, LARGE_HEAP_OPTIONS, RELAY_OPTIONS, type ProcessIdentity } from '#base';
import { HOWDAH_SCRIPT } from './hints.ts';
import type { Home } from './home.ts';
import { idOf, type Member, type Role } from './roles.ts';

const MAX_LAST_WORDS = 4000;

export interface LaunchedDaemon {
  /** Absent if it could not be run at all. */
  process: ProcessIdentity | undefined;
  /** Resolves to how it ended. */
  ended: Promise<string>;
  /** Why it ended, once it has. */
  failure(): string | undefined;
}

export function nodeOptionsOf(role: Role): string[] {
  // Its many calls under way would outlive a small young generation, which doubles their cost.
  if (role === 'gateway') return BULK_DATA_OPTIONS;
  return role === 'namenode' || role === 'jobtracker' ? LARGE_HEAP_OPTIONS : RELAY_OPTIONS;
}

/** Starts a daemon in a session of its own, so that it outlives this process and its terminal. */
export function launch(home: Home, member: Member, logTo: 'file' | 'stderr' = 'file'): LaunchedDaemon {
  // Extra certificates would only slow each start of Node, and a task's identity is not the daemon's.
  const env = {
    ...process.env,
    HOWDAH_HOME: home.root,
    NODE_EXTRA_CA_CERTS: undefined,
    HOWDAH_TASK_CONNECTION: undefined,
  };
  const outputPath = home.path('logs', `${idOf(member)}.out`);
  const output = openSync(outputPath, 'w', 0o600);
  const args = [
    ...nodeOptionsOf(member.role),
    HOWDAH_SCRIPT,
    'daemon',
    member.role,
    ...(member.worker ? [String(member.worker)] : []),
    ...(logTo === 'stderr' ? [logTo] : []),
  ];
  const child = spawn(process.execPath, args, {
    cwd: home.root,
    env,
    detached: true,
    stdio: logTo === 'file' ? ['ignore', output, output] : ['ignore', 'inherit', 'inherit'],
  });
  closeSync(output);
  if (logTo === 'file') child.unref();

  let ending: string | undefined;
  const ended = new Promise<string>((resolve) => {
    child.once('error', (error) => resolve(error.message));
    child.once('exit', (code, signal) =>
      resolve(signal ? `It was ended by ${signal}.` : `It exited with code ${code}.`),
    );
  }).then((how) => (ending = how));
  const lastWords = (): string =>
    readFileSync(outputPath, 'utf8')
      .slice(-MAX_LAST_WORDS)
      .replace(/^howdah: /, '')
      .trim();
  return {
    process: child.pid === undefined ? undefined : identifyProcess(child.pid),
    ended,
    failure: () => ending && (lastWords() || ending),
  };
}
