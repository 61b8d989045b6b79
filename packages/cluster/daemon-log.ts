import { closeSync, fstatSync, openSync, renameSync, writeSync } from 'node:fs';
import { format } from 'node:util';
import { MIB } from '#base';
import type { Logger } from '#rpc';
import type { Home } from './home.ts';
import { idOf, type Member } from './roles.ts';

const MAX_LOG_BYTES = 10 * MIB;

export function logPathOf(home: Home, member: Member): string {
  return home.path('logs', `${idOf(member)}.log`);
}

/** Node's warnings and libraries' complaints would otherwise go to the daemon's .out file, which nothing rotates. */
export function divertConsole(log: Pick<Logger, 'warn'>): void {
  for (const method of ['debug', 'info', 'log', 'warn', 'error'] as const) {
    console[method] = (...values: unknown[]) => log.warn(format(...values));
  }
}

/**
 * A destination for pino that keeps the current file and one before it. It writes synchronously, so the last lines
 * before a crash are there, and needs no worker thread, with the memory that costs.
 */
export class RotatingLog {
  private descriptor: number | undefined;
  private bytes = 0;

  constructor(
    private readonly path: string,
    private readonly maxBytes = MAX_LOG_BYTES,
  ) {}

  write(line: string): void {
    try {
      if (this.descriptor === undefined) {
        this.descriptor = openSync(this.path, 'a', 0o600);
        this.bytes = fstatSync(this.descriptor).size;
      }
      this.bytes += writeSync(this.descriptor, line);
      if (this.bytes < this.maxBytes) return;
      closeSync(this.descriptor);
      this.descriptor = undefined;
      renameSync(this.path, `${this.path}.1`);
    } catch {
      // A full disk costs log lines, but must not stop the daemon that can free it.
    }
  }
}
