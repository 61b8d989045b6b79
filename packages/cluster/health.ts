import { messageOf } from '#base';
import { DaemonService, type Channels, type proto } from '#rpc';
import { runningDaemons, type DaemonRecord } from './daemon-records.ts';
import type { Home } from './home.ts';
import { localCaller, ownChannelsOf } from './reach.ts';
import { hostOf, ROLES } from './roles.ts';

const HEALTH_TIMEOUT_MS = 3000;

/** A row of `howdah jps --json`. */
export interface DaemonStatus {
  name: string;
  pid: number;
  host: string;
  dataDir: string;
  /** `null` until it listens. */
  address: string | null;
  health: proto.Health;
}

export async function healthOf(
  home: Home,
  channels: Channels,
  { address, waiting }: Pick<DaemonRecord, 'address' | 'waiting'>,
): Promise<proto.Health> {
  if (address === undefined) return { ready: false, reason: waiting ?? 'starting' };
  const caller = localCaller(home);
  try {
    return await channels.client(DaemonService, address, caller).call('GetHealth', {}, HEALTH_TIMEOUT_MS);
  } catch (error) {
    return { ready: false, reason: messageOf(error) };
  }
}

export async function daemonStatuses(home: Home): Promise<DaemonStatus[]> {
  const channels = ownChannelsOf(home);
  const describe = async (record: DaemonRecord): Promise<DaemonStatus> => ({
    name: ROLES[record.role].name,
    pid: record.pid,
    host: hostOf(record),
    dataDir: record.dataDir,
    address: record.address ?? null,
    health: await healthOf(home, channels, record),
  });
  try {
    return await Promise.all(runningDaemons(home).map(describe));
  } finally {
    channels.close();
  }
}
