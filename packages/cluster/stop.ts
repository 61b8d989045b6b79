import { existsSync } from 'node:fs';
import { HowdahError, type ProcessIdentity } from '#base';
import { runningDaemons, type DaemonRecord } from './daemon-records.ts';
import { endProcess } from './end-process.ts';
import { withHomeLock } from './file-lock.ts';
import type { Home } from './home.ts';
import { ROLES, titleOf, type Member, type Service } from './roles.ts';

const GRACE_MS = 10_000;

type Stoppable = Omit<DaemonRecord, 'dataDir'>;

export interface StopOptions {
  only?: Service;
  say(this: void, line: string): void;
}

/** Returns the daemons that it stopped, once they have all gone. */
export async function stopCluster(home: Home, { only, say }: StopOptions): Promise<Member[]> {
  if (!existsSync(home.path('run'))) return [];
  return withHomeLock(home, say, async () => {
    const daemons = runningDaemons(home).filter(({ role }) => only === undefined || ROLES[role].service === only);
    await stopDaemons(daemons, say);
    return daemons;
  });
}

/** The caller holds the home's lock. */
export async function stopDaemons(daemons: Stoppable[], say: StopOptions['say']): Promise<void> {
  const stop = (daemon: Stoppable): Promise<void> => {
    const graceMs = GRACE_MS + (daemon.drainMs ?? 0);
    return terminate(daemon, graceMs, () =>
      say(`The ${titleOf(daemon)} did not stop in ${graceMs / 1000} s, so it is killed.`),
    );
  };
  // Jobs go first, while the storage that they tidy up in is still there.
  for (const service of ['jobs', 'storage']) {
    await Promise.all(daemons.filter(({ role }) => ROLES[role].service === service).map(stop));
  }
}

/** Killing is safe: whatever a daemon has acknowledged is on disk. */
export async function terminate(target: ProcessIdentity, graceMs = GRACE_MS, onKill?: () => void): Promise<void> {
  if (await endProcess(target, 'SIGTERM', graceMs)) return;
  onKill?.();
  if (await endProcess(target, 'SIGKILL', GRACE_MS)) return;
  throw new HowdahError('TIMED_OUT', `Process ${target.pid} survives SIGKILL, so it is probably stuck on a disk.`);
}
