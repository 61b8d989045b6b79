import { HowdahError } from '#base';
import {
  describeIdentity,
  type Authority,
  type HandlersOf,
  type Identity,
  type MembershipService,
  type proto,
} from '#rpc';
import type { Registry } from './registry.ts';

/** The owner's tokens cannot be revoked, so they have to run out. */
const MAX_TOKEN_DAYS = 30;

/** Decides who may do what. A local cluster has no registry, and only issues tokens. */
export function membershipHandlers(
  authority: Authority,
  registry: Registry | undefined,
): HandlersOf<typeof MembershipService> {
  function opened(): Registry {
    if (registry) return registry;
    const message = 'This cluster is local. To open it to other hosts and users, stop it and run: howdah init';
    throw new HowdahError('BAD_STATE', message);
  }

  /** Not any superuser, since whoever can admit a host or a submitter can come by the cluster's secret. */
  function forOwner(caller: Identity): Registry {
    if (authority.isOwner(caller) && caller.expiresMs === undefined) return opened();
    const message = `${describeIdentity(caller)} may not manage hosts and users. Only ${authority.owner} may, and not with a sign-in token.`;
    throw new HowdahError('PERMISSION_DENIED', message);
  }

  function invitation(identity: Identity, lifetimeMs: number): proto.Token {
    const expiresMs = Date.now() + lifetimeMs;
    return { token: authority.invite({ ...identity, expiresMs }), expiresMs };
  }

  return {
    GetCharter: () => opened().registrar.charter,
    Certify: (request, caller) => opened().certify(request, caller),
    FollowRoll: (presence, caller, ended) => opened().follow(presence, caller, ended),
    ListDaemons: () => ({ daemons: opened().daemons() }),
    IssueToken({ lifetimeMs }, caller) {
      if (caller.kind !== 'user')
        throw new HowdahError('PERMISSION_DENIED', `${describeIdentity(caller)} gets no token.`);
      if (!(lifetimeMs <= MAX_TOKEN_DAYS * 86_400_000)) {
        throw new HowdahError('LIMIT_EXCEEDED', `A token may last for ${MAX_TOKEN_DAYS} days at most.`);
      }
      // A token must not be a way to prolong itself.
      const expiresMs = Math.min(Date.now() + lifetimeMs, caller.expiresMs ?? Infinity);
      return { token: authority.issue({ ...caller, expiresMs }), expiresMs };
    },

    ListMembers: (_, caller) => forOwner(caller).members(),
    InviteHost({ secondary, lifetimeMs }, caller) {
      forOwner(caller);
      return invitation({ kind: 'daemon', role: secondary ? 'secondarynamenode' : 'host' }, lifetimeMs);
    },
    async AddUsers({ users, lifetimeMs }, caller) {
      const added = await forOwner(caller).addUsers(users);
      return {
        tokens: added.map(({ name, id }) => invitation({ kind: 'user', user: name, memberId: id }, lifetimeMs)),
      };
    },
    async RemoveHost(request, caller) {
      await forOwner(caller).removeHost(request);
      return {};
    },
    async RemoveUsers(request, caller) {
      await forOwner(caller).removeUsers(request);
      return {};
    },
  };
}
