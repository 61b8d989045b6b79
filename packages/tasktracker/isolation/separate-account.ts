import { execFile } from 'node:child_process';
import { chmod, lchown, mkdir, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { removeTree } from '../remove-tree.ts';
import type { TaskAccount } from '../task-account.ts';

export interface OsAccount {
  name: string;
  uid: number;
  gid: number;
}

/** Others may pass through such a directory to what is theirs, but not list it. */
export const PASSAGE_MODE = 0o711;
const COMMAND_TIMEOUT_MS = 60_000;

/** Ends the account's other processes, until none is left but zombies, and then removes its temporary files. */
const CLEANSE = `uid=$(id -u)
while left=; do
  for status in $(grep -ls "^Uid:.$uid[^0-9]" /proc/[0-9]*/status); do
    pid=\${status#/proc/}; pid=\${pid%/*}
    [ "$pid" != $$ ] && grep -qs '^State:.[^Z]' "$status" && kill -s KILL "$pid" && left=yes
  done
  [ "$left" ] || break
done
find /tmp /var/tmp /dev/shm -mindepth 1 -maxdepth 1 -uid "$uid" -exec sh -c 'chmod -R u+rwX "$@"; rm -rf "$@"' sh {} +
true`;

/** One of the machine's task accounts, for as long as one user has it. */
export class SeparateAccount implements TaskAccount {
  readonly uid: number;
  readonly launcher: string[];
  readonly variables: { HOME: string; USER: string; LOGNAME: string };

  constructor(
    readonly os: OsAccount,
    private readonly jobsDirectory: string,
  ) {
    this.uid = os.uid;
    // Capabilities survive a change between two ordinary uids, so Node's own `uid` option would leave them to the task.
    const powerless = ['--clear-groups', '--inh-caps=-all', '--ambient-caps=-all', '--no-new-privs'];
    this.launcher = ['setpriv', `--reuid=${os.uid}`, `--regid=${os.gid}`, ...powerless, '--'];
    this.variables = { HOME: join(jobsDirectory, '.homes', os.name), USER: os.name, LOGNAME: os.name };
  }

  /** Leaves nothing of whoever had the account before. */
  async prepare(): Promise<void> {
    await this.run('/bin/sh', '-c', CLEANSE);
    await removeTree(this.variables.HOME);
    await mkdir(this.variables.HOME, { recursive: true, mode: 0o700 });
    await this.handOver(this.variables.HOME);
  }

  async handOver(directory: string): Promise<void> {
    for (let parent = dirname(directory); parent.startsWith(this.jobsDirectory); parent = dirname(parent)) {
      await chmod(parent, PASSAGE_MODE);
    }
    await this.give(directory);
  }

  /** Returns its standard output. */
  async run(...command: string[]): Promise<string> {
    const [program, ...args] = [...this.launcher, ...command];
    const options = { cwd: '/', env: { PATH: process.env.PATH }, timeout: COMMAND_TIMEOUT_MS };
    return (await promisify(execFile)(program!, args, { ...options, killSignal: 'SIGKILL' })).stdout;
  }

  /** The top goes last, so that no task can get in and plant a link while this walks. */
  private async give(directory: string): Promise<void> {
    for (const entry of await readdir(directory, { withFileTypes: true })) {
      const path = join(directory, entry.name);
      await (entry.isDirectory() ? this.give(path) : lchown(path, this.os.uid, this.os.gid));
    }
    await lchown(directory, this.os.uid, this.os.gid);
  }
}
