import { LRUCache } from 'lru-cache';
import { BlockLayer, Dfs, type Connection } from '#client';
import type { Channels, DaemonContext } from '#rpc';

const MAX_SESSIONS = 1000;

/** Whom the gateway acts for. It holds none of the gateway's own secrets, so its caller may see it. */
export interface Principal {
  user: string;
  /** The caller's own, if it brought one. The daemons then judge it, and so refuse a task that has been fenced. */
  credential?: string;
}

/** The cluster, as one caller sees it. */
export interface Session {
  principal: Principal;
  connection: Connection;
  layer: BlockLayer;
  dfs: Dfs;
}

/** Keeps each caller's session, so that the calls of all its connections share batches. */
export class Sessions {
  private readonly recent = new LRUCache<string, Session>({ max: MAX_SESSIONS });
  private readonly ownCredential: string;

  constructor(
    private readonly context: DaemonContext,
    private readonly channels: Channels,
  ) {
    this.ownCredential = context.authority.credentialOf('gateway');
  }

  /** Fails if the principal's credential has been revoked or has expired since it was admitted. */
  of(principal: Principal): Session {
    if (principal.credential !== undefined) this.context.authority.authenticate(principal.credential);
    const key = JSON.stringify([principal.user, principal.credential]);
    const session = this.recent.get(key) ?? this.open(principal);
    this.recent.set(key, session);
    return session;
  }

  private open(principal: Principal): Session {
    const { addresses, settings, host } = this.context;
    const { user, credential } = principal;
    const caller = credential === undefined ? { credential: this.ownCredential, actAs: user } : { credential };
    const connection: Connection = { addresses, caller, user, settings, channels: this.channels, host };
    const layer = new BlockLayer(connection);
    return { principal, connection, layer, dfs: new Dfs(connection, layer) };
  }
}
