export interface Cluster {
  /** Worst first. A healthy cluster has none. */
  problems: Problem[];
  /** `null` while the NameNode does not answer. */
  storage: Storage | null;
  /** `null` while the JobTracker does not answer. */
  slots: Slots | null;
  hosts: Host[];
}

export interface Problem {
  /** `critical` means that some data cannot be read or some work cannot be done. */
  severity: 'critical' | 'warning';
  title: string;
  /** The cause and the remedy. Commands are in backticks. */
  detail: string;
}

export interface Space {
  capacity: number;
  used: number;
  remaining: number;
}

export interface Slots {
  total: number;
  running: number;
}

export interface Storage {
  space: Space;
  files: number;
  directories: number;
  blocks: number;
  missingBlocks: number;
  underReplicatedBlocks: number;
  lastCopyBlocks: number;
  copiesUnderWay: number;
  /** The first few, and only for a superuser. */
  endangered: { id: number; path: string; hosts: string[]; targetHosts: string[] }[];
}

export interface Host {
  name: string;
  daemons: Daemon[];
  /** `null` if it has no DataNode. */
  disks: { space: Space; replicas: number; rack: string; retirement: 'none' | 'under way' | 'done' } | null;
  /** `null` if no TaskTracker of it is connected. */
  slots: Slots | null;
}

export interface Daemon {
  name: string;
  ready: boolean;
  reason: string;
}

/** Bytes in each of the latest intervals, oldest first. A series is empty while its master does not answer. */
export interface Throughput {
  intervalMs: number;
  written: number[];
  processed: number[];
  copied: number[];
}
