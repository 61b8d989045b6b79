import { HowdahError } from '#base';
import { requireDaemon, type Identity } from '#rpc';
import { Actor } from '../namespace/actor.ts';
import { DirectoryInode } from '../namespace/inode.ts';
import type { State } from '../state.ts';

export const HOMES = 'user';
const USER_NAME = /^[^\s\p{Cc}/:.][^\s\p{Cc}/:]{0,63}$/u;

/** Turns identities into users, and sees to it that `/tmp` and each user's home are there. */
export class Callers {
  private readonly supergroup: string;
  /** Those who have been given a home since the start. A user may remove it, and it stays removed until the next. */
  private readonly welcomed = new Set<string>();

  constructor(private readonly state: State) {
    this.supergroup = state.environment.settings.get('supergroup');
  }

  actorOf(identity: Identity): Actor {
    const { authority, groupsOf } = this.state.environment;
    // These two may act for the owner anyway.
    if (identity.kind === 'daemon') requireDaemon(identity, 'jobtracker', 'gateway');
    const user = identity.kind === 'daemon' ? authority.owner : identity.user;
    const attempt = identity.kind === 'attempt' ? identity : undefined;
    if (attempt) this.state.fences.require(attempt);
    if (!this.welcomed.has(user)) this.welcome(user);
    const groups = this.state.members.users.get(user)?.groups ?? groupsOf(user);
    return new Actor(user, groups, user === authority.owner || groups.includes(this.supergroup), attempt);
  }

  /** The user's home, made if need be, unless a file is in the way. */
  homeOf(user: string): DirectoryInode | undefined {
    const { namespace, environment } = this.state;
    const homes = this.ensure(namespace.root, HOMES, environment.authority.owner, 0o755);
    return homes && this.ensure(homes, user, user, 0o755);
  }

  private welcome(user: string): void {
    const { namespace, safeMode, environment } = this.state;
    checkUserName(user);
    if (!safeMode.allows('growing')) return;
    this.welcomed.add(user);
    this.ensure(namespace.root, 'tmp', environment.authority.owner, 0o1777);
    this.homeOf(user);
  }

  private ensure(parent: DirectoryInode, name: string, owner: string, mode: number): DirectoryInode | undefined {
    const inode = parent.child(name) ?? this.state.namespace.addDirectory(parent, name, owner, mode);
    return inode instanceof DirectoryInode ? inode : undefined;
  }
}

export function checkUserName(name: string): void {
  if (USER_NAME.test(name)) return;
  const rule = 'It needs 1 to 64 characters, no slash, colon or space, and no dot at the start';
  throw new HowdahError('INVALID_ARGUMENT', `${JSON.stringify(name)} cannot name a user or a group. ${rule}.`);
}
