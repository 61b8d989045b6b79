import type { Properties, Settings } from '#config';
import type { Caller, Channels, ClusterAddresses, Dialing } from '#rpc';

/** How a client reaches a cluster, and who it is there. */
export interface Connection {
  addresses: ClusterAddresses;
  caller: Caller;
  /** The user whom the cluster sees behind `caller`. */
  user: string;
  settings: Settings;
  channels: Channels;
  /** The locality name of the place the client runs in, if it is a worker. */
  host?: string;
  /** Told why a call is taking long, so that nothing waits in silence. */
  onWait?: (reason: string) => void;
}

/** How a task, and any command that it runs, reaches the cluster. `HOWDAH_TASK_CONNECTION` names its private file. */
export interface TaskConnection extends Pick<Connection, 'addresses' | 'caller' | 'user' | 'host'> {
  dialing: Dialing;
  properties: Properties;
}
