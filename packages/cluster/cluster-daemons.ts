import { howdahVersion, MembershipService, type Channels, type proto } from '#rpc';
import { findDaemon } from './daemon-records.ts';
import { healthOf } from './health.ts';
import type { Home } from './home.ts';
import { activeMembers, addressesOf, readLayout, type Layout } from './layout.ts';
import { channelsOf, localCaller } from './reach.ts';
import { hostOf, ROLE_NAMES, ROLES, type Role } from './roles.ts';

const LIST_TIMEOUT_MS = 5000;

/** A row of `howdah jps --cluster --json`. A daemon that should run and does not has no pid, address or version. */
export interface ClusterDaemon {
  name: string;
  role: Role;
  host: string;
  pid: number | null;
  address: string | null;
  version: string | null;
  health: proto.Health;
}

type Sighting = Pick<proto.Presence, 'role' | 'host'> & Partial<proto.Presence>;

/** Every daemon of every host, each asked for its health from here. A caller who asks often brings `channels`. */
export async function clusterDaemons(home: Home, channels?: Channels): Promise<ClusterDaemon[]> {
  const layout = readLayout(home);
  if (!layout) return [];
  const used = channels ?? channelsOf(home);
  const absence = { ready: false, reason: layout.standing ? 'not connected to the NameNode' : 'not running' };
  const describe = async ({ role, host, pid, address, version }: Sighting): Promise<ClusterDaemon> => ({
    name: ROLES[role as Role].name,
    role: role as Role,
    host,
    pid: pid || null,
    address: address || null,
    version: version || null,
    health: pid ? await healthOf(home, used, { address }) : absence,
  });
  try {
    const daemons = await Promise.all((await sightings(home, layout, used)).map(describe));
    return daemons.sort((a, b) => ROLE_NAMES.indexOf(a.role) - ROLE_NAMES.indexOf(b.role));
  } finally {
    if (!channels) used.close();
  }
}

async function sightings(home: Home, layout: Layout, channels: Channels): Promise<Sighting[]> {
  if (layout.standing) {
    const { namenode } = addressesOf(layout.ports, layout.standing);
    const membership = channels.client(MembershipService, namenode, localCaller(home));
    return (await membership.call('ListDaemons', {}, LIST_TIMEOUT_MS)).daemons;
  }
  return activeMembers(layout).map((member) => {
    const record = findDaemon(home, member);
    return { ...(record && { ...record, version: howdahVersion() }), role: member.role, host: hostOf(member) };
  });
}
