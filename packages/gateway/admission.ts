import type { Socket } from 'node:net';
import { HowdahError } from '#base';
import { SETTINGS } from '#config';
import { isLoopback } from '#rpc';
import type { GatewayContext } from './context.ts';
import type { Principal, Session, Sessions } from './sessions.ts';
import { SocketOwners, type Account } from './socket-owners.ts';

/** What a client says of itself. */
export interface Claim {
  user?: string | undefined;
  /** A credential of this cluster. */
  credential?: string | undefined;
}

const HOW_TO_SIGN_IN = 'Sign in with a token, which `howdah token` prints.';

/** Decides who a caller is, for every protocol that the gateway speaks. */
export class Admission {
  private readonly owners = new SocketOwners();
  private readonly plainUser: string;

  constructor(
    private readonly context: GatewayContext,
    private readonly sessions: Sessions,
  ) {
    this.plainUser = context.settings.get('plainUser').trim();
    if (this.plainUser !== context.authority.owner) return;
    const message = `${SETTINGS.plainUser.name} is ${this.plainUser}, the cluster's owner, but must be an ordinary user.`;
    throw new HowdahError('INVALID_ARGUMENT', message);
  }

  /** Fails with `UNAUTHENTICATED` if there is no telling. */
  async admit(socket: Socket, { credential, user }: Claim): Promise<Session> {
    if (credential !== undefined) return this.sessions.of(this.holderOf(credential));
    if ('encrypted' in socket) throw unknown('This gateway does not know who you are.');
    if (!isLoopback(socket.remoteAddress ?? '')) return this.sessions.of(this.fromListedNetwork(socket));
    return this.sessions.of(this.byAccount(await this.owners.of(socket), user));
  }

  private holderOf(credential: string): Principal {
    const identity = this.context.authority.authenticate(credential);
    if (identity.kind === 'daemon') throw new HowdahError('UNAUTHENTICATED', "That is a daemon's credential.");
    return { user: identity.user, credential };
  }

  /** Stock hdfs:// clients have no way to show a token, but browsers and WebHDFS clients do. */
  private fromListedNetwork({ localPort }: Socket): Principal {
    if (localPort !== this.context.ports.hdfs) throw unknown('This gateway does not know who you are.');
    if (this.plainUser !== '') return { user: this.plainUser };
    const message = `hdfs:// is closed to other hosts until the cluster's owner sets ${SETTINGS.plainUser.name}.`;
    throw new HowdahError('UNAUTHENTICATED', message);
  }

  /** Only the owner is believed. Anyone else's claim is ignored, not refused, so that a forwarded port works. */
  private byAccount({ uid, name }: Account, claimed: string | undefined): Principal {
    const { authority, settings } = this.context;
    const isOurs = uid === process.getuid?.();
    if (!authority.speaksForCluster) {
      const joined = isOurs ? this.context.joinedUser() : undefined;
      if (joined) return joined;
      throw unknown(`The gateway of a joined host cannot vouch for the account ${name}.`);
    }
    if (isOurs) return { user: claimed || authority.owner };
    const taskAccounts = settings.get('taskAccounts');
    if (taskAccounts !== '' && name.startsWith(`${taskAccounts}-`)) {
      throw new HowdahError('UNAUTHENTICATED', `${name} runs tasks, and a task must present its own credential.`);
    }
    if (!authority.roll) return { user: name };
    const member = authority.roll.userNamed(name);
    if (!member) throw unknown(`The account ${name} is not a user of this cluster.`);
    // So that the masters refuse an open connection too, once its user has been removed.
    return { user: name, credential: authority.issue({ kind: 'user', user: name, memberId: member.id }) };
  }
}

function unknown(reason: string): HowdahError {
  return new HowdahError('UNAUTHENTICATED', `${reason} ${HOW_TO_SIGN_IN}`);
}
