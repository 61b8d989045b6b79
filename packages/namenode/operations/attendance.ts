import { HowdahError } from '#base';
import { rackOf } from '#config';
import { required, type proto } from '#rpc';
import type { Session } from '../blocks/nodes.ts';
import type { State } from '../state.ts';

/** What DataNodes tell the NameNode. */
export class Attendance {
  constructor(private readonly state: State) {}

  /** Refuses a node whose blocks this namespace cannot account for, before any of them could look like an orphan. */
  hello({ location, namespaceId, highestStamp }: proto.DataNodeHello): Session {
    const { ids, safeMode, nodes, outbox } = this.state;
    const { host, rack: claimed } = required(location, 'location');
    if (namespaceId !== '' && namespaceId !== ids.namespaceId) {
      throw new HowdahError(
        'BAD_STATE',
        `The blocks on ${host} belong to namespace ${namespaceId}, but the NameNode has namespace ${ids.namespaceId}, ` +
          "as it would if its directory had been emptied. No block has been deleted. Put the NameNode's directory " +
          "back, or run `howdah stop` and `howdah admin restore`. To give the blocks up, move the DataNode's directory away.",
      );
    }
    if (ids.isOutdatedBy(highestStamp)) {
      const isNews = safeMode.stampFromTheFuture === undefined;
      safeMode.stampFromTheFuture = Math.max(highestStamp, safeMode.stampFromTheFuture ?? 0);
      if (isNews) outbox.notice('error', safeMode.reason);
      throw new HowdahError('SAFE_MODE', safeMode.reason);
    }
    const rack = rackOf(this.state.environment.settings, host, claimed);
    const session = nodes.connect({ ...location!, rack });
    outbox.send(session, { welcome: ids.namespaceId });
    return session;
  }

  receive(session: Session, message: proto.DataNodeMessage): void {
    const { nodes, blocks, transfers, recovery, safeMode } = this.state;
    if (!session.connected) {
      throw new HowdahError('UNAVAILABLE', 'The NameNode had given this connection up, and needs a full report.');
    }
    nodes.heard(session, message.heartbeat);
    for (const replica of message.replicas) this.takeReport(session, replica);
    if (message.reportComplete) {
      nodes.finishReport(session);
      safeMode.update();
    }
    const fenced = blocks.get(message.fenced?.replica?.blockId ?? 0);
    if (fenced) recovery.noteFenced(session, fenced, message.fenced!);
    const notCopied = blocks.get(message.copyFailed);
    if (notCopied) transfers.failed(notCopied, session);
  }

  /** The node's replicas go on counting until it is found dead, so that a restart does not set off a wave of copies. */
  disconnected(session: Session): void {
    session.connected = false;
  }

  private takeReport(session: Session, replica: proto.ReplicaReport): void {
    const { blocks, transfers, replication, recovery, outbox } = this.state;
    const block = blocks.report(session, replica);
    if (!block) return;
    if (replica.state === 'REPLICA_CORRUPT') {
      outbox.notice(
        'warn',
        `The copy of block ${block.id} of ${block.file.path} on ${session.node.location.host} is damaged.`,
      );
    }
    if (replica.state === 'REPLICA_FINALIZED') transfers.arrived(block, session);
    recovery.noteReport(session, block);
    // The end of a full report is followed by a survey of all blocks.
    if (!session.reported) return;
    replication.review(block);
    replication.wake();
  }
}
