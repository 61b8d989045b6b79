import { HowdahError } from '#base';
import type { proto } from '#rpc';
import { DirectoryInode, type Inode } from '../namespace/inode.ts';
import type { State } from '../state.ts';
import { checkUserName, HOMES, type Callers } from './callers.ts';

/** Every daemon holds the whole roll. */
const MAX_USERS = 5000;
const MAX_GROUPS_PER_USER = 64;

/** Users come and go. */
export class UserOperations {
  constructor(
    private readonly state: State,
    private readonly callers: Callers,
  ) {}

  /** The users whose tasks must not run as a daemon's account. */
  untrustedSubmitters(): string[] {
    return [...this.state.members.users.values()].filter((user) => this.needsIsolation(user)).map(({ name }) => name);
  }

  /** Adds or changes them all, or none. `unisolatedHosts` run tasks as their daemons' account. */
  add(changes: proto.UserChange[], unisolatedHosts: string[]): proto.UserRecord[] {
    const { members, safeMode, namespace, environment, outbox } = this.state;
    safeMode.require('growing');
    const users = changes.map((change) => this.changed(change));
    if (new Set([...members.users.keys(), ...users.map(({ name }) => name)]).size > MAX_USERS) {
      throw new HowdahError('LIMIT_EXCEEDED', `A cluster may have ${MAX_USERS} users. Remove some first.`);
    }
    const risk = users.find((user) => this.needsIsolation(user));
    if (risk && unisolatedHosts.length > 0) {
      const message = `Tasks are not isolated on ${unisolatedHosts.join(', ')}, so a job of ${risk.name} could read every block, credential and task there. Run those hosts under the systemd units, which isolate tasks, or accept that by adding --trust.`;
      throw new HowdahError('BAD_STATE', message);
    }
    for (const [index, user] of users.entries()) {
      const home = this.callers.homeOf(user.name)!;
      const { spaceQuota } = changes[index]!;
      if (!members.users.has(user.name) && user.name !== environment.authority.owner) {
        namespace.setAccess(home, { mode: 0o700 });
      }
      if (spaceQuota !== undefined) home.spaceQuota = spaceQuota < 0 ? undefined : spaceQuota;
      namespace.save(home);
      members.putUser(user);
      outbox.notice('info', `The user ${user.name} has been added or changed.`);
    }
    return users;
  }

  /** Their files stay. */
  remove(names: string[]): void {
    const { members, outbox } = this.state;
    const unknown = names.filter((name) => !members.users.has(name));
    if (unknown.length > 0) {
      throw new HowdahError('NOT_FOUND', `There is no user ${unknown.join(', ')}, so nobody was removed.`);
    }
    for (const name of names) {
      members.deleteUser(name);
      outbox.notice('info', `The user ${name} has been removed.`);
    }
  }

  /** Of the homes that have one, by user. */
  quotas(): Record<string, number> {
    const entries = [...this.state.members.users.keys()].flatMap((name) => {
      const home = this.inPlaceOfHome(name);
      return home instanceof DirectoryInode && home.spaceQuota !== undefined ? [[name, home.spaceQuota] as const] : [];
    });
    return Object.fromEntries(entries);
  }

  private changed({ name, groups, maySubmit, trusted }: proto.UserChange): proto.UserRecord {
    const { members, environment } = this.state;
    checkUserName(name);
    const home = this.inPlaceOfHome(name);
    if (home && !(home instanceof DirectoryInode && home.owner === name)) {
      throw new HowdahError(
        'ALREADY_EXISTS',
        `${home.path} is in the way of the home of ${name}. Move it, or chown it.`,
      );
    }
    const earlier = members.users.get(name);
    const user = {
      name,
      // A name that is removed and added again must not revive its old credentials.
      id: earlier?.id ?? environment.random().toString(36).slice(2),
      groups: groups?.split(',').filter(Boolean) ?? earlier?.groups ?? [],
      maySubmit: maySubmit ?? earlier?.maySubmit ?? false,
    };
    if (user.groups.length > MAX_GROUPS_PER_USER) {
      throw new HowdahError('LIMIT_EXCEEDED', `${name} may be in at most ${MAX_GROUPS_PER_USER} groups.`);
    }
    user.groups.forEach(checkUserName);
    return { ...user, trusted: user.maySubmit && (trusted || earlier?.trusted === true) };
  }

  /** The user's home, or the file that keeps it from being made. */
  private inPlaceOfHome(user: string): Inode | undefined {
    const homes = this.state.namespace.root.child(HOMES);
    return homes instanceof DirectoryInode ? homes.child(user) : homes;
  }

  private needsIsolation({ name, maySubmit, trusted }: proto.UserRecord): boolean {
    return maySubmit && !trusted && name !== this.state.environment.authority.owner;
  }
}
