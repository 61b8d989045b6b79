import type { DaemonContext, proto } from '#rpc';
import type { Principal } from './sessions.ts';

export interface GatewayPorts {
  hdfs: number;
  web: number;
  /** Where Hadoop's pages have been over the years. One that another program has taken is done without. */
  webAliases: readonly number[];
}

export interface ListedDaemon {
  /** As `jps` prints it. */
  name: string;
  host: string;
  address: string | null;
  health: proto.Health;
}

export interface GatewayContext extends DaemonContext {
  ports: GatewayPorts;
  /** The names by which this gateway may be addressed, in lower case. */
  hostNames: readonly string[];
  /** Every daemon of every host. One that should run and does not has no address. */
  listDaemons(this: void): Promise<ListedDaemon[]>;
  /** On a joined host: the user who has joined from the gateway's own home, if one has. */
  joinedUser(this: void): Principal | undefined;
}

/** One of the gateway's servers. */
export interface Listener {
  /** Ends its connections at once. */
  close(): void;
}
