import type { DaemonContext } from '#rpc';

export interface GatewayPorts {
  hdfs: number;
  web: number;
  /** Where Hadoop's pages have been over the years. One that another program has taken is done without. */
  webAliases: readonly number[];
}

export interface GatewayContext extends DaemonContext {
  ports: GatewayPorts;
}

/** One of the gateway's servers. */
export interface Listener {
  /** Ends its connections at once. */
  close(): void;
}
