import { deferred, HowdahError } from '#base';
import { required, type Authority, type DaemonRole, type Identity, type proto, type Registrar } from '#rpc';
import type { NameNodeCore } from '../core.ts';
import { HostOperations } from '../operations/hosts.ts';
import { UserOperations } from '../operations/users.ts';
import type { Driver } from './driver.ts';
import { Presences, runsTasksAsItself } from './presences.ts';

/** Admits hosts, daemons and users to a cluster that can be joined. Its callers have checked who may ask for what. */
export class Registry {
  private readonly authority: Authority;
  private readonly hosts: HostOperations;
  private readonly users: UserOperations;
  private readonly presences = new Presences();

  constructor(
    private readonly core: NameNodeCore,
    private readonly driver: Driver,
    readonly registrar: Registrar,
  ) {
    this.authority = core.state.environment.authority;
    this.hosts = new HostOperations(core.state, () => registrar.ownDaemons().map(({ host }) => host));
    this.users = new UserOperations(core.state, core.callers);
  }

  open(): Promise<void> {
    return this.change(() => this.hosts.forgetOwnHosts());
  }

  async join(request: proto.JoinRequest, invited: Identity): Promise<proto.JoinReplyInit> {
    const { authority } = this;
    const { charter, identity } = this.registrar;
    if (invited.kind !== 'daemon') {
      const { user, memberId } = invited;
      return { charter, user, credential: authority.issue({ kind: 'user', user, memberId }) };
    }
    const { name, id, roles } = await this.change(() => this.hosts.admit(request, invited.role, invited.issuedMs ?? 0));
    const credentials = (['host', ...roles] as DaemonRole[]).map(
      (role) => [role, authority.issue({ kind: 'daemon', role, host: name, memberId: id })] as const,
    );
    return {
      charter,
      daemonCredentials: Object.fromEntries(credentials),
      identity: invited.role === 'secondarynamenode' ? identity : '',
    };
  }

  async certify({ daemon, publicKey }: proto.CertifyRequest, caller: Identity): Promise<proto.CertificationInit> {
    const { host } = this.admitted(required(daemon, 'daemon'), caller);
    const chain = await this.registrar.certify(publicKey, { host, isMaster: caller.memberId === undefined });
    return { chain, charter: this.registrar.charter, roll: this.core.state.members.roll() };
  }

  /** A slow follower misses rolls, and gets the latest. */
  async *follow(claimed: proto.Presence, caller: Identity, ended: AbortSignal): AsyncGenerator<proto.Roll> {
    const leave = this.presences.enter(this.admitted(claimed, caller));
    let news = deferred();
    const stopListening = this.authority.roll!.onChange(() => news.resolve());
    ended.addEventListener('abort', () => news.resolve());
    try {
      for (; !ended.aborted; await news.promise) {
        news = deferred();
        yield this.core.state.members.roll();
      }
    } finally {
      stopListening();
      leave();
    }
  }

  daemons(): proto.PresenceInit[] {
    const joined = [...this.core.state.members.hosts.values()].flatMap(({ name, roles }) =>
      [...roles, 'gateway'].map((role) => ({ role, host: name })),
    );
    return this.presences.at([...this.registrar.ownDaemons(), ...joined]);
  }

  members(): Promise<proto.MemberList> {
    const { hosts, users } = this.core.state.members;
    return this.driver.call(() => ({
      hosts: [...hosts.values()],
      users: [...users.values()],
      quotas: this.users.quotas(),
    }));
  }

  addUsers(changes: proto.UserChange[]): Promise<proto.UserRecord[]> {
    return this.change(() => this.users.add(changes, this.presences.hostsWithoutIsolation()));
  }

  removeUsers({ requestId, names }: proto.RemoveUsersRequest): Promise<void> {
    return this.changeOnce(requestId, () => this.users.remove(names));
  }

  removeHost({ requestId, name }: proto.RemoveHostRequest): Promise<void> {
    return this.changeOnce(requestId, () => this.hosts.remove(name));
  }

  /** What a daemon says of itself, but with the role and the host that its credential names. */
  private admitted(claimed: proto.Presence, caller: Identity): proto.Presence {
    if (caller.kind !== 'daemon') throw new HowdahError('PERMISSION_DENIED', 'Only a daemon may make this call.');
    const role = caller.role === 'host' ? 'gateway' : caller.role;
    const presence = { ...claimed, role, host: caller.host ?? claimed.host };
    const [submitter] = runsTasksAsItself(presence) ? this.users.untrustedSubmitters() : [];
    if (submitter === undefined) return presence;
    const message = `The TaskTracker of ${presence.host} does not isolate tasks, and ${submitter} may submit jobs. Run it under the systemd units, which do, or accept that for each submitter: howdah admin user add ${submitter} --submit --trust`;
    throw new HowdahError('BAD_STATE', message);
  }

  private changeOnce(requestId: string, step: () => void): Promise<void> {
    return this.change(() => this.core.state.requests.once(this.authority.owner, requestId, step));
  }

  /** Daemons hear of it once it is on disk. */
  private async change<T>(step: () => T): Promise<T> {
    const outcome = await this.driver.call(step);
    this.authority.roll!.replace(this.core.state.members.roll());
    return outcome;
  }
}
