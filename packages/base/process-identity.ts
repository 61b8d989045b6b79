import { readFileSync } from 'node:fs';
import { errnoOf } from './errors.ts';

/** Names one process for all time. A pid alone may have passed to a stranger. */
export interface ProcessIdentity {
  pid: number;
  /** In clock ticks since boot. */
  startTime: string;
  bootId: string;
}

/** `undefined` if no living process has this pid. */
export function identifyProcess(pid: number): ProcessIdentity | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  } catch (error) {
    if (errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ESRCH') return undefined;
    throw error;
  }
  // The second field is the program's name, which may hold spaces and brackets. The numbers are those of proc(5).
  const afterName = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const field = (number: number): string => afterName[number - 3]!;
  // A zombie holds its locks and ports until its last thread has gone.
  if (['Z', 'X'].includes(field(3)) && Number(field(20)) <= 1) return undefined;
  return { pid, startTime: field(22), bootId: readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim() };
}

export function isAlive({ pid, startTime, bootId }: ProcessIdentity): boolean {
  const now = identifyProcess(pid);
  return now?.startTime === startTime && now.bootId === bootId;
}
