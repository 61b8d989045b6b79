import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf, isAlive, type ProcessIdentity } from '#base';

const POLL_MS = 10;

/** Sends a signal and waits. Says whether the process has gone. */
export async function endProcess(target: ProcessIdentity, signal: NodeJS.Signals, waitMs: number): Promise<boolean> {
  send(target, signal);
  // A suspended process acts on a signal only once it runs.
  send(target, 'SIGCONT');
  const deadlineMs = performance.now() + waitMs;
  while (isAlive(target) && performance.now() < deadlineMs) await sleep(POLL_MS);
  return !isAlive(target);
}

function send(target: ProcessIdentity, signal: NodeJS.Signals): void {
  try {
    if (isAlive(target)) process.kill(target.pid, signal);
  } catch (error) {
    if (errnoOf(error) !== 'ESRCH') throw error;
  }
}
