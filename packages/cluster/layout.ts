import { rm } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Properties } from '#config';
import { bracketed, LOOPBACK, type ClusterAddresses, type proto } from '#rpc';
import type { Home } from './home.ts';
import { membersOf, type Member, type Role } from './roles.ts';

const LAYOUT_FILE = 'cluster.json';
export const CHARTER_FILE = 'charter.json';

export interface Ports {
  namenode: number;
  jobtracker: number;
  /** The gateway's, for hdfs:// and for HTTP. */
  hdfs: number;
  web: number;
}

export type PortChoice = 'fixed' | 'auto';

/** What a home is to a cluster of several hosts. */
export interface Standing {
  kind: 'master' | 'secondary' | 'worker' | 'client';
  /** The name that locality, racks and the operator's commands go by. */
  name: string;
  rack?: string;
  /** Where others reach it. A joined host without one goes by its route to the masters. */
  address?: string;
  /** Where it reaches the masters. */
  master: string;
}

const ROLES_OF_JOINED: Record<Exclude<Standing['kind'], 'master'>, Role[]> = {
  secondary: ['secondarynamenode', 'datanode', 'tasktracker', 'gateway'],
  worker: ['datanode', 'tasktracker', 'gateway'],
  client: ['gateway'],
};

/** What a start decided, for the daemons, the clients and the next start to go by. */
export interface Layout {
  workers: number;
  /** The numbers of the workers that have been decommissioned and are no longer started. */
  retired?: number[];
  portChoice: PortChoice;
  ports: Ports;
  /** From `howdah start -D`. */
  properties: Properties;
  /** From `howdah init` or `howdah join`. A local cluster has none. */
  standing?: Standing;
}

export function isJoined(layout: Pick<Layout, 'standing'> | undefined): boolean {
  return (layout?.standing?.kind ?? 'master') !== 'master';
}

/** The daemons that a start runs. */
export function activeMembers(layout: Pick<Layout, 'workers' | 'retired' | 'standing'>): Member[] {
  const { workers, retired = [], standing } = layout;
  const kind = standing?.kind ?? 'master';
  return membersOf(workers)
    .filter(
      ({ role, worker = 0 }) =>
        !retired.includes(worker) && (kind === 'master' || ROLES_OF_JOINED[kind].includes(role)),
    )
    .map((member) => placed(layout, member));
}

/** The member with its host's name. A home's first worker goes by the home's own. */
export function placed({ standing }: Pick<Layout, 'standing'>, member: Member): Member {
  const { worker = 1 } = member;
  return standing ? { ...member, host: worker === 1 ? standing.name : `${standing.name}-${worker}` } : member;
}

export function readLayout(home: Home): Layout | undefined {
  const layout = home.read<Layout>(LAYOUT_FILE);
  if (!layout || !isJoined(layout)) return layout;
  const { jobtrackerPort: jobtracker, hdfsPort: hdfs, webPort: web } = readCharter(home);
  // hdfs://localhost:PORT has to mean the cluster on every host.
  return { ...layout, ports: { ...layout.ports, jobtracker, ...(layout.portChoice === 'fixed' && { hdfs, web }) } };
}

export async function saveLayout(home: Home, layout: Layout | undefined): Promise<void> {
  // A repeat start writes nothing, so it also works on a full disk.
  if (JSON.stringify(layout) === JSON.stringify(home.read(LAYOUT_FILE))) return;
  await (layout ? home.write(LAYOUT_FILE, layout) : rm(home.path(LAYOUT_FILE)));
}

/** What a joined home was last told about its cluster. */
export function readCharter(home: Home): proto.Charter {
  return home.require(CHARTER_FILE);
}

export async function saveCharter(home: Home, charter: proto.Charter): Promise<void> {
  if (!isDeepStrictEqual(home.read(CHARTER_FILE), charter)) await home.write(CHARTER_FILE, charter);
}

export function addressesOf(ports: Ports, standing?: Standing): ClusterAddresses {
  const master = bracketed(standing?.master ?? LOOPBACK);
  const publicName = standing?.kind === 'master' ? standing.address : standing?.master;
  return {
    namenode: `${master}:${ports.namenode}`,
    jobtracker: `${master}:${ports.jobtracker}`,
    fileSystemUri: `hdfs://localhost:${ports.hdfs}`,
    fileSystemAlias: publicName && `hdfs://${bracketed(publicName)}:${ports.hdfs}`,
  };
}
