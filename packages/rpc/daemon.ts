import type { Logger } from 'pino';
import type { Settings } from '#config';
import type { Authority } from './authority.ts';
import type { DialGuard } from './channels.ts';
import { DaemonService } from './contracts.ts';
import type { Dialing } from './dialing.ts';
import type { Health } from './generated/index.ts';
import type { Network } from './network.ts';
import { RpcServer } from './server.ts';

export type { Logger };

/** Where a cluster's masters are. */
export interface ClusterAddresses {
  namenode: string;
  jobtracker: string;
  /** How the file system is named in URIs, such as `hdfs://localhost:9000`. */
  fileSystemUri: string;
}

/** All that a daemon is given. It finds nothing out from the environment. */
export interface DaemonContext {
  clusterId: string;
  /** The daemon's own directory. It exists, and this process holds its lock. */
  dataDir: string;
  /** The name that locality goes by. A DataNode and the TaskTracker beside it have the same one. */
  host: string;
  /** 0 takes a free one. */
  port: number;
  addresses: ClusterAddresses;
  /** For the daemon's `Channels`, where it can be known that a master has died. */
  dialGuard?: DialGuard;
  /** For the daemon's `Channels`. */
  dialing?: Dialing;
  /** Absent in a local cluster, which is on loopback without TLS. */
  network?: Network;
  authority: Authority;
  settings: Settings;
  log: Logger;
  /** Ends the process, for a fault after which the daemon's state cannot be trusted. */
  crash(this: void, error: unknown): void;
}

export interface RunningDaemon {
  address: string;
  /** Takes no new work, and resolves once what is under way is done, or `deadline` has come. */
  drain?(deadline: AbortSignal): Promise<void>;
  stop(): Promise<void>;
}

/** A server that already answers health checks, for the daemon to add its own services to. */
export function daemonServer(context: DaemonContext, health: () => Health): RpcServer {
  return new RpcServer(context.authority, context.log, context.network).add(DaemonService, { GetHealth: health });
}
