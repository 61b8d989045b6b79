import { HowdahError } from '#base';
import { gatherMetrics, selectDaemons, type proto } from '#rpc';
import { clusterDaemons } from './cluster-daemons.ts';
import { findDaemon } from './daemon-records.ts';
import { healthOf } from './health.ts';
import { howdahCommand } from './hints.ts';
import type { Home } from './home.ts';
import { activeMembers, readLayout, type Layout } from './layout.ts';
import { channelsOf, localCaller, ownChannelsOf } from './reach.ts';
import { hostOf, ROLES, type Role } from './roles.ts';

export interface Selection {
  host?: string | undefined;
  daemon?: Role | undefined;
}

/** Of the daemons that should run in this home. It asks no other host, so it works while the masters are away. */
export async function ownHealth(home: Home, role?: Role): Promise<({ name: string; host: string } & proto.Health)[]> {
  const members = activeMembers(requireLayout(home)).filter((member) => member.role === (role ?? member.role));
  if (members.length === 0) throw new HowdahError('NOT_FOUND', `No ${role} belongs in ${home.root}.`);
  const channels = ownChannelsOf(home);
  const rows = members.map(async (member) => {
    const record = findDaemon(home, member);
    const health = record ? await healthOf(home, channels, record) : { ready: false, reason: 'not running' };
    return { name: ROLES[member.role].name, host: hostOf(member), ...health };
  });
  return Promise.all(rows).finally(() => channels.close());
}

/** In Prometheus's text format. */
export async function clusterMetrics(home: Home, selection: Selection): Promise<string> {
  requireLayout(home);
  const channels = channelsOf(home);
  try {
    const daemons = selectDaemons(await clusterDaemons(home, channels), selection);
    if (daemons.length === 0) {
      throw new HowdahError('NOT_FOUND', `There is no such daemon. ${howdahCommand()} jps --cluster lists them all.`);
    }
    return (await gatherMetrics({ channels, caller: localCaller(home) }, daemons)).text;
  } finally {
    channels.close();
  }
}

function requireLayout(home: Home): Layout {
  const layout = readLayout(home);
  if (!layout) throw new HowdahError('BAD_STATE', `There is no cluster in ${home.root}; run ${howdahCommand()} start`);
  return layout;
}
