import type { SettingKey } from '#config';

/** Either half of a cluster, as Hadoop's start-dfs.sh and start-yarn.sh divide it. */
export type Service = 'storage' | 'jobs';

interface RoleTraits {
  /** As `jps` prints it. */
  name: string;
  service: Service;
  onEachWorker: boolean;
  /** The setting that moves its data. */
  directory: SettingKey;
}

export const ROLES = {
  namenode: { name: 'NameNode', service: 'storage', onEachWorker: false, directory: 'namenodeDirectory' },
  secondarynamenode: {
    name: 'SecondaryNameNode',
    service: 'storage',
    onEachWorker: false,
    directory: 'secondaryDirectory',
  },
  datanode: { name: 'DataNode', service: 'storage', onEachWorker: true, directory: 'storageRoot' },
  jobtracker: { name: 'JobTracker', service: 'jobs', onEachWorker: false, directory: 'storageRoot' },
  tasktracker: { name: 'TaskTracker', service: 'jobs', onEachWorker: true, directory: 'tasktrackerDirectory' },
  gateway: { name: 'Gateway', service: 'storage', onEachWorker: false, directory: 'storageRoot' },
} as const satisfies Record<string, RoleTraits>;

export const MAX_WORKERS = 50;

export type Role = keyof typeof ROLES;

export const ROLE_NAMES = Object.keys(ROLES) as Role[];

/** One daemon of a cluster. */
export interface Member {
  role: Role;
  /** From 1, for a role that each worker has. */
  worker?: number;
  /** In a cluster of several hosts. */
  host?: string;
}

/** The members of a cluster, in the order of `ROLES`. */
export function membersOf(workers: number): Member[] {
  return ROLE_NAMES.flatMap((role): Member[] =>
    ROLES[role].onEachWorker
      ? Array.from({ length: workers }, (_, index) => ({ role, worker: index + 1 }))
      : [{ role }],
  );
}

/** The name of its files: `namenode`, `datanode-2`. */
export function idOf({ role, worker }: Member): string {
  return worker === undefined ? role : `${role}-${worker}`;
}

export function hostOf({ worker, host }: Member): string {
  return host ?? (worker === undefined ? 'master' : `worker-${worker}`);
}

/** For a message: `NameNode`, `DataNode of worker-2`. */
export function titleOf(member: Member): string {
  const { name } = ROLES[member.role];
  return member.worker === undefined ? name : `${name} of ${hostOf(member)}`;
}
