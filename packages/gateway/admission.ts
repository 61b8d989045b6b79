import type { Socket } from 'node:net';
import { HowdahError } from '#base';
import type { DaemonContext } from '#rpc';
import type { Principal, Session, Sessions } from './sessions.ts';
import { SocketOwners } from './socket-owners.ts';

/** What a client says of itself. */
export interface Claim {
  user?: string | undefined;
  /** A credential of this cluster. */
  credential?: string | undefined;
}

/** Decides who a caller is, for every protocol that the gateway speaks. */
export class Admission {
  private readonly owners = new SocketOwners();

  constructor(
    private readonly context: DaemonContext,
    private readonly sessions: Sessions,
  ) {}

  /** Fails with `UNAUTHENTICATED` if there is no telling. */
  async admit(socket: Socket, claim: Claim): Promise<Session> {
    const { credential } = claim;
    return this.sessions.of(credential === undefined ? await this.byAccount(socket, claim) : this.holderOf(credential));
  }

  private holderOf(credential: string): Principal {
    const identity = this.context.authority.authenticate(credential);
    if (identity.kind === 'daemon') throw new HowdahError('UNAUTHENTICATED', "That is a daemon's credential.");
    return { user: identity.user, credential };
  }

  /** Only the owner is believed. Anyone else's claim is ignored, not refused, so that a forwarded port works. */
  private async byAccount(socket: Socket, claim: Claim): Promise<Principal> {
    const { uid, name } = await this.owners.of(socket);
    if (uid !== process.getuid?.()) return { user: name };
    return { user: claim.user || this.context.authority.owner };
  }
}
