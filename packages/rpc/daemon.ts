import type { Logger } from 'pino';
import type { Settings } from '#config';
import type { Authority } from './authority.ts';
import { DaemonService } from './contracts.ts';
import type { Dialing } from './dialing.ts';
import type { Health, Metric } from './generated/index.ts';
import type { Network } from './network.ts';
import { examine } from './observation/examine.ts';
import { metric, metricBy } from './observation/metrics.ts';
import { diskState } from './observation/probes.ts';
import { processMetrics } from './observation/process-metrics.ts';
import { RpcServer } from './server.ts';
import { howdahVersion } from './version.ts';

export * from './observation/index.ts';
export type { Logger };

/** Where a cluster's masters are. */
export interface ClusterAddresses {
  namenode: string;
  jobtracker: string;
  /** How the file system is named in URIs, such as `hdfs://localhost:9000`. */
  fileSystemUri: string;
  /** The same by the name of the masters' host, in a cluster that others can join. */
  fileSystemAlias?: string;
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

/** A server that already reports health and metrics, for the daemon to add its own services to. */
export function daemonServer(
  context: DaemonContext,
  health: () => Health,
  ownMetrics: () => Metric[] = () => [],
): RpcServer {
  const server = new RpcServer(context.authority, context.log, context.network);
  const version = howdahVersion();
  return server.add(DaemonService, {
    GetHealth: health,
    GetMetrics: async () => ({
      metrics: [
        metric('howdah_ready', 'Whether the daemon can do its work.', health().ready),
        metricBy('version', 'howdah_build_info', 'The release that the daemon runs.', [[version, 1]]),
        metric(
          'howdah_disk_free_bytes',
          "Room on the disk of the daemon's directory.",
          (await diskState(context.dataDir)).freeBytes,
        ),
        ...ownMetrics(),
        ...server.calls.metrics(),
        ...processMetrics(),
      ],
    }),
    async Examine(request, caller) {
      const isOperator = caller.kind === 'daemon' || context.authority.isOwner(caller);
      const seen = isOperator ? await examine(context, request) : {};
      return { ...seen, version, nodeVersion: process.versions.node, nowMs: Date.now() };
    },
  });
}
