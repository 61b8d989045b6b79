import { deferred, messageOf } from '#base';
import type { Logger, proto, RpcClient } from '#rpc';
import type { Copier } from './copier.ts';
import type { Disks } from './disks.ts';
import type { NodeIdentity } from './identity.ts';
import type { Replicas } from './replicas.ts';
import type { Writes } from './writes.ts';

/** Small enough that taking one in does not hold up the NameNode's other callers. */
const REPLICAS_PER_MESSAGE = 2000;

export interface NodeParts {
  identity: NodeIdentity;
  disks: Disks;
  replicas: Replicas;
  writes: Writes;
  copier: Copier;
  log: Logger;
  isDraining?: boolean;
}

/** One connection to the NameNode. It reports all replicas and then each change, and carries out commands. */
export class Attendant {
  hasReported = false;
  private readonly welcome = deferred<boolean>();
  private readonly reports: proto.ReplicaReport[] = [];
  private readonly replies: proto.DataNodeMessageInit[] = [];
  private news = deferred();
  private closed = false;

  constructor(
    private readonly node: NodeParts,
    private readonly location: proto.DataNodeLocationInit,
  ) {}

  /** Runs until the connection ends. */
  async attend(namenode: RpcClient<proto.NameNodeLinkDefinition>, signal: AbortSignal): Promise<void> {
    const { identity, replicas, log } = this.node;
    // A replica that an earlier connection doomed must be gone before this one could report it as a good copy.
    await replicas.settled();
    try {
      for await (const command of namenode.exchange('Attend', this.messages(), { signal })) {
        if (command.welcome === undefined) {
          this.obey(command, signal).catch((error: unknown) => log.warn(`Cannot ${command.kind}: ${messageOf(error)}`));
        } else {
          await identity.join(command.welcome);
          this.welcome.resolve(true);
        }
      }
    } finally {
      replicas.onReport = undefined;
      this.hasReported = false;
      this.closed = true;
      this.welcome.resolve(false);
      this.news.resolve();
    }
  }

  /** Every message carries a heartbeat, so this just makes one go out. */
  beat(): void {
    this.news.resolve();
  }

  private async *messages(): AsyncGenerator<proto.DataNodeMessageInit> {
    const { identity, replicas } = this.node;
    let highestStamp = 0;
    for (const { stamp } of replicas.all()) highestStamp = Math.max(highestStamp, stamp);
    yield { hello: { location: this.location, namespaceId: identity.namespaceId, highestStamp } };
    if (!(await this.welcome.promise) || this.closed) return;

    // Changes and the full report share one queue, so a later word on a replica is always the newer.
    replicas.onReport = (report) => this.tell(this.reports, report);
    for (const replica of replicas.all()) {
      if (this.reports.push(replica.toReport()) >= REPLICAS_PER_MESSAGE) yield this.nextMessage();
    }
    while (this.reports.length > REPLICAS_PER_MESSAGE) yield this.nextMessage();
    yield { ...this.nextMessage(), reportComplete: true };
    this.hasReported = !this.closed;
    while (!this.closed) {
      if (this.reports.length + this.replies.length === 0) await this.news.promise;
      this.news = deferred();
      yield this.nextMessage();
    }
  }

  private nextMessage(): proto.DataNodeMessageInit {
    const { disks, replicas, isDraining } = this.node;
    return {
      ...this.replies.shift(),
      replicas: this.reports.splice(0, REPLICAS_PER_MESSAGE),
      heartbeat: { space: disks.space, replicas: replicas.size, failedDisks: disks.failures, draining: isDraining },
    };
  }

  /** Each command takes its block's lock before the next is read, so those for one block run in order. */
  private async obey({ copy, remove, fence, seal }: proto.DataNodeCommand, stopping: AbortSignal): Promise<void> {
    const { replicas, writes, copier } = this.node;
    if (remove) await replicas.remove(remove.blockId, remove.stamp);
    if (seal) await writes.seal(seal);
    if (fence) {
      const replica = await writes.fence(fence.blockId, fence.stamp);
      this.tell(this.replies, { fenced: { recoveryStamp: fence.stamp, replica } });
    }
    if (copy) {
      await copier.copy(copy, stopping).catch((error: unknown) => {
        this.tell(this.replies, { copyFailed: copy.id });
        throw error;
      });
    }
  }

  private tell<T>(queue: T[], item: T): void {
    queue.push(item);
    this.news.resolve();
  }
}
