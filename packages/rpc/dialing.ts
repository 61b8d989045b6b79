import { readFileSync } from 'node:fs';
import { errnoOf, HowdahError, isAlive, type ProcessIdentity } from '#base';

/** How a caller makes sure that it speaks to its own cluster. It is plain data, so that a task can be given it. */
export interface Dialing {
  /** The cluster's certificate, in PEM. With it, every connection is TLS. */
  trust?: string;
  /** Without TLS: the masters on this machine, by address. */
  masters?: Record<string, LocalMaster>;
}

export interface LocalMaster {
  name: string;
  /** The file in which it says what its process is, and where it listens. */
  recordPath: string;
  /** The command that starts it. */
  remedy: string;
}

/**
 * Anyone may have taken the port of a master that is gone, so no credential must go there. `UNAVAILABLE` makes callers
 * wait for its return.
 */
export function requireListening(address: string, { name, recordPath, remedy }: LocalMaster): void {
  let record: (ProcessIdentity & { address?: string }) | undefined;
  try {
    record = JSON.parse(readFileSync(recordPath, 'utf8')) as typeof record;
  } catch (error) {
    // A task under an account of its own cannot see into the home.
    if (errnoOf(error) === 'EACCES') return;
    if (errnoOf(error) !== 'ENOENT') throw error;
  }
  const isRunning = record !== undefined && isAlive(record);
  if (isRunning && record?.address === address) return;
  const reason = isRunning ? 'it is not listening there yet' : `it is not running; run ${remedy}`;
  throw new HowdahError('UNAVAILABLE', `Cannot reach the ${name} at ${address} (${reason}).`);
}
