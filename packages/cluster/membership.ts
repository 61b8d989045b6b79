import type { Connection } from '#client';
import { MembershipService, retrying, type proto, type RpcClient } from '#rpc';

export type MembershipCall = RpcClient<proto.MembershipDefinition>['call'];

/** Calls about hosts, users and tokens, which ride through a restart of the NameNode. */
export function membershipCalls({ channels, addresses, caller, settings, onWait }: Connection): MembershipCall {
  const client = channels.client(MembershipService, addresses.namenode, caller);
  const patience = { patienceMs: settings.get('clientPatienceMs'), onRetry: ({ message }: Error) => onWait?.(message) };
  return (method, request) => retrying(() => client.call(method, request), patience);
}
