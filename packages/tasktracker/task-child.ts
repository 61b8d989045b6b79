import { spawn, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { totalmem } from 'node:os';
import { BULK_DATA_OPTIONS, installedPath, MIB } from '#base';
import type { ChildMessage, TrackerMessage } from '#engine';
import type { TaskAccount } from './task-account.ts';

/** All that a task inherits from its tracker. */
const INHERITED_VARIABLES = ['PATH', 'HOME', 'USER', 'LOGNAME', 'LANG', 'TZ'];
const TREE_VARIABLE = 'HOWDAH_TASK_TREE';

/**
 * Waits until the tracker closes its input or dies, and then ends the child's process group, and any process that
 * left the group but still carries the child's mark in its environment.
 */
const WATCHDOG = `read -r _; kill -s KILL -- "-$1"
for path in $(grep -lszx "$2" /proc/[0-9]*/environ); do pid=\${path#/proc/}; kill -s KILL "\${pid%/*}"; done`;

const NODE_OPTIONS = [
  // A task's limit is on its resident memory, which the tracker watches.
  `--max-old-space-size=${Math.floor(totalmem() / MIB)}`,
  ...BULK_DATA_OPTIONS,
];

export interface ChildListener {
  onMessage(message: ChildMessage): void;
  onOutput(text: string): void;
  /** `ending` completes "The process …". */
  onEnd(ending: string): void;
}

/** A process that runs attempts, with everything that it starts. */
export class TaskChild {
  listener: ChildListener | undefined;
  /** Resolves once its whole tree has gone and its last words have been read. */
  private readonly ended: Promise<void>;
  private readonly process: ChildProcess;
  private readonly watchdog: ChildProcess;
  private exited = false;

  constructor(readonly account: TaskAccount) {
    const mark = randomUUID();
    const env = Object.fromEntries(INHERITED_VARIABLES.map((name) => [name, process.env[name]]));
    const [program, ...args] = [...account.launcher, process.execPath, ...NODE_OPTIONS, installedPath('dist/task.js')];
    this.process = spawn(program, args, {
      cwd: '/',
      env: { ...env, ...account.variables, [TREE_VARIABLE]: mark },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      serialization: 'advanced',
    });
    const watchdogArguments = ['-c', WATCHDOG, 'howdah-watchdog', String(this.process.pid), `${TREE_VARIABLE}=${mark}`];
    this.watchdog = spawn('/bin/sh', watchdogArguments, {
      cwd: '/',
      env,
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });

    this.process.on('message', (message: ChildMessage) => this.hear(message));
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream?.setEncoding('utf8').on('data', (text: string) => this.listener?.onOutput(text));
    }
    this.ended = this.waitForEnd();
  }

  get pid(): number | undefined {
    return this.process.pid;
  }

  get isAlive(): boolean {
    return !this.exited;
  }

  /** A child that is still starting finds the request waiting. */
  send(request: TrackerMessage): void {
    // If the child has died, the listener hears of it.
    this.process.send(request, () => undefined);
  }

  kill(): Promise<void> {
    this.process.kill('SIGKILL');
    return this.ended;
  }

  /** A job's code can write to the channel too, so a message may be anything. */
  private hear(message: ChildMessage): void {
    try {
      this.listener?.onMessage(message);
    } catch {
      void this.kill();
    }
  }

  private async waitForEnd(): Promise<void> {
    const swept = once(this.watchdog, 'exit').catch(() => undefined);
    const ending = await once(this.process, 'exit').then(
      ([code, signal]) => (signal ? `was killed by ${signal}` : `exited with code ${code}`),
      (error: Error) => `could not be started (${error.message})`,
    );
    this.exited = true;
    this.watchdog.stdin?.destroy();
    await swept;
    this.process.stdout?.destroy();
    this.process.stderr?.destroy();
    this.listener?.onEnd(ending);
  }
}
