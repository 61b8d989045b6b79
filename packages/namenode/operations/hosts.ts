import { createHash } from 'node:crypto';
import { HowdahError } from '#base';
import { checkHostName } from '#config';
import type { DaemonRole, proto } from '#rpc';
import type { DataNode } from '../blocks/nodes.ts';
import type { State } from '../state.ts';

const MAX_HOSTS = 200;

/** Hosts come and go. */
export class HostOperations {
  /** `ownHosts` are the names that the masters' home goes by. */
  constructor(
    private readonly state: State,
    private readonly ownHosts: () => string[],
  ) {}

  /** A host that has taken the masters' place needs its old credentials no longer. */
  forgetOwnHosts(): void {
    for (const name of this.ownHosts()) this.state.members.deleteHost(name);
  }

  admit({ host: name, nonce, works }: proto.JoinRequest, invitedAs: DaemonRole, invitedMs: number): proto.HostRecord {
    const { members, nodes, outbox } = this.state;
    checkHostName(name);
    // The host that was removed may have kept its token.
    if (invitedMs <= members.lastExpulsionMs) {
      const message =
        "The token is void, as a host has been removed since it was made. Ask the cluster's owner for another.";
      throw new HowdahError('UNAUTHENTICATED', message);
    }
    // Every daemon knows every id, but not its nonce. A host that was removed comes back under a new one.
    const id = createHash('sha256')
      .update(`${name}\n${nonce}\n${members.lastExpulsionMs}`)
      .digest('base64url')
      .slice(0, 22);
    const namesake = members.hosts.get(name);
    if ((namesake && namesake.id !== id) || this.ownHosts().includes(name)) {
      const message = `The cluster already has a host named ${name}. Join with another --name, or have that one removed.`;
      throw new HowdahError('ALREADY_EXISTS', message);
    }
    if (!namesake && members.hosts.size >= MAX_HOSTS) {
      throw new HowdahError('LIMIT_EXCEEDED', `${MAX_HOSTS} hosts have joined, which is the limit. Remove some first.`);
    }
    const roles: DaemonRole[] = [
      ...(invitedAs === 'secondarynamenode' ? [invitedAs] : []),
      ...(works ? (['datanode', 'tasktracker'] as const) : []),
    ];
    const host = { name, id, roles };
    members.putHost(host);
    for (const node of this.nodesOn(name)) nodes.setDecommissioned(node, false);
    outbox.notice('info', `The host ${name} has joined.`);
    return host;
  }

  remove(name: string): void {
    const { members, nodes, clock, outbox, environment } = this.state;
    if (this.ownHosts().includes(name)) {
      const message = `${name} is the masters' own host. To stop its worker, run: howdah admin retire ${name}`;
      throw new HowdahError('INVALID_ARGUMENT', message);
    }
    if (!members.hosts.has(name)) {
      throw new HowdahError(
        'NOT_FOUND',
        `No host "${name}" has joined. \`howdah admin host list\` names those that have.`,
      );
    }
    members.deleteHost(name);
    members.noteExpulsion(clock.wallMs());
    // Or readers would be sent to it until its silence had lasted that long.
    for (const node of this.nodesOn(name)) node.heardMs -= environment.settings.get('dataNodeDeadAfterMs');
    nodes.tick();
    outbox.notice('info', `The host ${name} has been removed.`);
  }

  private nodesOn(host: string): DataNode[] {
    return this.state.nodes.all().filter(({ location }) => location.host === host);
  }
}
