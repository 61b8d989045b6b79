import { HowdahError } from '#base';
import { findDaemon, runningDaemons } from './daemon-records.ts';
import { withHomeLock } from './file-lock.ts';
import type { Home } from './home.ts';
import { isJoined, placed, readLayout, saveLayout } from './layout.ts';
import { hostOf, membersOf, type Member } from './roles.ts';
import { startCluster } from './start.ts';
import { stopDaemons } from './stop.ts';
import { directoriesInUse } from './storage-directories.ts';

type Say = (line: string) => void;

function workersOf(home: Home): Member[] {
  const layout = readLayout(home);
  if (!layout || isJoined(layout)) return [];
  return membersOf(layout.workers).flatMap((member) => (member.role === 'datanode' ? placed(layout, member) : []));
}

/** Whether a worker runs from the masters' home, and not on a host that has joined. */
export function isOwnWorker(home: Home, host: string): boolean {
  return workersOf(home).some((member) => hostOf(member) === host);
}

/** The number of the worker of this home that has this host name. */
export function workerNamed(home: Home, host: string): number {
  const workers = workersOf(home);
  const worker = workers.find((member) => hostOf(member) === host)?.worker;
  if (worker !== undefined) return worker;
  const known = workers.map(hostOf).join(', ') || 'none';
  const hint = readLayout(home)?.standing ? ' For a host that has joined, there is `howdah admin host remove`.' : '';
  throw new HowdahError('NOT_FOUND', `There is no worker "${host}" in ${home.root}. There are: ${known}.${hint}`);
}

/** Stops a worker that has been decommissioned, for good. Returns the directories of its DataNode, which are kept. */
export function retireWorker(home: Home, worker: number, say: Say): Promise<string[]> {
  return withHomeLock(home, say, async () => {
    await changeRetired(home, (retired) => [...new Set([...retired, worker])]);
    await stopDaemons(
      runningDaemons(home).filter((daemon) => daemon.worker === worker),
      say,
    );
    return directoriesInUse(home, { role: 'datanode', worker });
  });
}

/** Starts a worker again, if it was retired. */
export async function reinstateWorker(home: Home, host: string, say: Say): Promise<void> {
  const layout = readLayout(home);
  const worker = layout?.retired?.find(
    (number) => hostOf(placed(layout, { role: 'datanode', worker: number })) === host,
  );
  if (worker === undefined) return;
  await withHomeLock(home, say, () => changeRetired(home, (retired) => retired.filter((other) => other !== worker)));
  await startCluster(home, {
    // A smaller cluster may have been asked for since it was retired.
    workers: Math.max(worker, readLayout(home)!.workers),
    only: findDaemon(home, { role: 'jobtracker' }) ? undefined : 'storage',
    say,
  });
}

function changeRetired(home: Home, change: (retired: number[]) => number[]): Promise<void> {
  const layout = readLayout(home)!;
  return saveLayout(home, { ...layout, retired: change(layout.retired ?? []) });
}
