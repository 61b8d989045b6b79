import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { HowdahError, messageOf } from '#base';
import type { DaemonContext, proto } from '#rpc';
import type { DurableStore } from '#store';
import { epochOf, isOutdatedBy } from '../ids.ts';
import { NAMESPACE_RECORD } from '../store-layout.ts';
import { Copies, renameDurably } from './copies.ts';

/** Keeps a copy of the NameNode's store up to date, and dated checkpoints of it. */
export class Follower {
  isFollowing = false;
  copiedChanges = 0;
  failedCheckpoints = 0;
  private readonly copies: Copies;
  private readonly periodMs: number;
  private nextCheckpointMs = 0;
  private checkpointing: Promise<void> | undefined;

  constructor(private readonly context: DaemonContext) {
    this.copies = new Copies(context.dataDir, context.clusterId);
    this.periodMs = context.settings.get('checkpointPeriodMs');
  }

  /** Takes a fresh copy and then follows, until the stream ends. The last copy stays until the new one is whole. */
  async follow(messages: AsyncIterable<proto.FollowMessage>): Promise<void> {
    const { copies } = this;
    const incoming = copies.scratch('current');
    let store: DurableStore | undefined;
    let epochChanges = false;
    try {
      for await (const { namespace, changes, caughtUp } of messages) {
        if (!store) {
          epochChanges = await this.checkSuccession(NAMESPACE_RECORD.decode(namespace));
          store = await copies.openEmpty(incoming);
        }
        await store.commit(changes.map(({ key, value }) => ({ key, value })));
        this.copiedChanges += changes.length;
        if (caughtUp && !this.isFollowing) {
          await store.close();
          await this.promote(incoming, epochChanges);
          store = await copies.open(copies.current);
          this.isFollowing = true;
          this.context.log.info('Following the NameNode.');
        }
        if (this.isFollowing && Date.now() >= this.nextCheckpointMs) this.checkpointing ??= this.checkpoint(store);
      }
    } finally {
      this.isFollowing = false;
      await this.checkpointing;
      await store?.close();
    }
  }

  /** Refuses to replace what may be the last good copy with an empty or older namespace. Returns whether it was restored. */
  private async checkSuccession(offered: proto.NamespaceRecord): Promise<boolean> {
    const newest = await this.copies.newest();
    const held = newest === undefined ? undefined : await this.copies.recordOf(newest);
    if (!held) return false;
    if (held.namespaceId === offered.namespaceId && !isOutdatedBy(offered, held.lastId)) {
      return epochOf(held.lastId) !== epochOf(offered.lastId);
    }
    const kind = held.namespaceId === offered.namespaceId ? 'an older' : 'a different';
    throw new HowdahError(
      'BAD_STATE',
      `The NameNode has ${kind} namespace than the copy in ${newest}, which is kept as it is. ` +
        `To restore the NameNode from that copy, run \`howdah stop\` and \`howdah admin restore\`. Or move ${this.context.dataDir} away to give it up.`,
    );
  }

  private async promote(incoming: string, keepPrevious: boolean): Promise<void> {
    const { copies } = this;
    const lastCheckpoint = (await copies.checkpointNames()).at(-1);
    this.nextCheckpointMs = (lastCheckpoint ? Date.parse(lastCheckpoint) : 0) + this.periodMs;
    // By way of the checkpoints, so that at every moment some whole copy has a name that a restore looks for.
    const previous = existsSync(copies.current) ? await copies.keepAsCheckpoint(copies.current) : undefined;
    await renameDurably(incoming, copies.current);
    if (previous && !keepPrevious) await this.discard(previous);
  }

  private async checkpoint(store: DurableStore): Promise<void> {
    const { copies, context } = this;
    this.nextCheckpointMs = Date.now() + this.periodMs;
    try {
      await copies.copy(store, copies.scratch('checkpoint'));
      await copies.keepAsCheckpoint(copies.scratch('checkpoint'));
      const surplus = (await copies.checkpointNames()).slice(0, -context.settings.get('checkpointsRetained'));
      for (const name of surplus) await this.discard(copies.checkpoint(name));
    } catch (error) {
      this.failedCheckpoints++;
      context.log.error(`Cannot keep a checkpoint in ${context.dataDir}: ${messageOf(error)}`);
    } finally {
      this.checkpointing = undefined;
    }
  }

  /** A copy loses its name first, so that a half-deleted one is never taken for whole. */
  private async discard(path: string): Promise<void> {
    const doomed = this.copies.scratch('discarded');
    await rm(doomed, { recursive: true, force: true });
    await renameDurably(path, doomed);
    await rm(doomed, { recursive: true });
  }
}
