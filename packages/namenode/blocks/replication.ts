import type { proto } from '#rpc';
import type { Block } from '../namespace/inode.ts';
import type { SafeMode } from '../safe-mode.ts';
import type { BlockMap } from './block-map.ts';
import type { Janitor } from './janitor.ts';
import { rackCount, type DataNode, type Nodes } from './nodes.ts';
import type { Placement } from './placement.ts';
import type { Transfers } from './transfers.ts';

const SURVEYED_PER_STEP = 2000;
const CONSIDERED_PER_STEP = 200;

/** Keeps each complete block at the number of copies that it should have, on enough racks. */
export class Replication {
  /** Blocks that need a copy, the most endangered first: one copy left, too few, and enough but on one rack. */
  private readonly needy = [new Set<Block>(), new Set<Block>(), new Set<Block>()] as const;
  private readonly lost = new Set<Block>();
  /** For a block that is being moved, the node that is to lose its copy. */
  private readonly leaving = new WeakMap<Block, DataNode>();
  private survey: Iterator<Block> | undefined;
  private surveyedVersion = -1;
  private mayHaveWork = false;

  constructor(
    private readonly nodes: Nodes,
    private readonly blocks: BlockMap,
    private readonly placement: Placement,
    private readonly transfers: Transfers,
    private readonly janitor: Janitor,
    private readonly safeMode: SafeMode,
  ) {}

  get underReplicatedCount(): number {
    return this.needy[0].size + this.needy[1].size;
  }

  get lostCount(): number {
    return this.lost.size;
  }

  get lastCopyCount(): number {
    return this.needy[0].size;
  }

  mostEndangered(limit: number): Block[] {
    const blocks: Block[] = [];
    for (const queue of [this.lost, this.needy[0], this.needy[1]]) {
      for (const block of queue) if (blocks.push(block) === limit) return blocks;
    }
    return blocks;
  }

  /** Whether some blocks have not been looked at since the nodes last changed. */
  get isSurveying(): boolean {
    return this.survey !== undefined || this.surveyedVersion !== this.nodes.version;
  }

  holdersOf(block: Block): DataNode[] {
    return this.blocks.copiesOf(block).map((session) => session.node);
  }

  conditionOf(block: Block): proto.BlockCondition {
    if (!block.isComplete) return 'BLOCK_BEING_WRITTEN';
    const holders = this.holdersOf(block);
    if (holders.length === 0) {
      const damaged = this.blocks.othersOf(block).some((other) => other.state === 'REPLICA_CORRUPT');
      return damaged ? 'BLOCK_CORRUPT' : 'BLOCK_MISSING';
    }
    const serving = holders.filter((node) => node.inService);
    const wanted = this.wantedCopies(block);
    if (serving.length < wanted) return 'BLOCK_UNDER_REPLICATED';
    return wanted > 1 && this.nodes.inServiceRacks > 1 && rackCount(serving) < 2 ? 'BLOCK_MISPLACED' : 'BLOCK_HEALTHY';
  }

  /** Whether any block that still needs a copy has one on this node. */
  dependsOn(node: DataNode): boolean {
    for (const queue of this.needy) {
      for (const block of queue) if (block.copies.some((session) => session.node === node)) return true;
    }
    return false;
  }

  /** Call it whenever a block, its replicas or its file's replication have changed. */
  review(block: Block): void {
    for (const queue of [...this.needy, this.lost]) if (queue.size > 0) queue.delete(block);
    if (!this.blocks.has(block) || !block.isComplete) return this.transfers.forget(block);
    if (this.safeMode.isOn) {
      this.surveyedVersion = -1;
      return;
    }
    const condition = this.conditionOf(block);
    if (condition === 'BLOCK_HEALTHY') return this.trim(block);
    if (condition === 'BLOCK_MISSING' || condition === 'BLOCK_CORRUPT') this.lost.add(block);
    else this.needy[block.copies.length === 1 ? 0 : condition === 'BLOCK_MISPLACED' ? 2 : 1].add(block);
    this.mayHaveWork = true;
  }

  /** Copies a block to `target`, and then drops the copy on `source`. */
  move(block: Block, source: DataNode, target: DataNode): void {
    this.leaving.set(block, source);
    this.transfers.start(block, source, this.holdersOf(block), target.ready!);
  }

  /** Whether a copy may be sent to a node without disturbing what it has. */
  mayReceive(block: Block, node: DataNode): boolean {
    if (!node.ready || this.janitor.setAsideOn(node.ready).has(block.id)) return false;
    return !this.blocks.othersOf(block).some((other) => other.doomed && other.session.node === node);
  }

  /** A transfer has ended, so another may start. */
  wake(): void {
    this.mayHaveWork = true;
  }

  tick(): void {
    for (const block of this.transfers.expire()) this.review(block);
    this.wake();
  }

  /** A bounded step. Returns whether another should follow at once. */
  work(): boolean {
    if (this.surveyedVersion !== this.nodes.version) {
      this.surveyedVersion = this.nodes.version;
      this.survey = this.blocks.all();
    }
    for (let count = 0; this.survey && count < SURVEYED_PER_STEP; count++) {
      const next = this.survey.next();
      if (next.done) this.survey = undefined;
      else this.review(next.value);
    }
    if (this.mayHaveWork) this.startCopies();
    return this.survey !== undefined;
  }

  /** A cluster with fewer nodes than a file's replication is healthy with one copy on each. */
  private wantedCopies(block: Block): number {
    return Math.max(1, Math.min(block.file.replication, this.nodes.inServiceCount));
  }

  private startCopies(): void {
    this.mayHaveWork = false;
    for (const queue of this.needy) {
      let budget = Math.min(queue.size, CONSIDERED_PER_STEP);
      for (const block of queue) {
        if (budget-- === 0) break;
        this.startCopiesOf(block);
        // To the back, so that blocks that cannot be helped now do not starve the rest.
        queue.delete(block);
        queue.add(block);
      }
    }
  }

  private startCopiesOf(block: Block): void {
    const holders = this.holdersOf(block);
    const serving = holders.filter((node) => node.inService);
    for (;;) {
      const incoming = this.transfers.targetsOf(block);
      const misplacedOnly = serving.length >= this.wantedCopies(block);
      if (misplacedOnly ? incoming.length > 0 : serving.length + incoming.length >= this.wantedCopies(block)) return;
      const source = this.transfers.freestOf(holders);
      if (!source) return;
      const accepts = (node: DataNode): boolean =>
        this.transfers.hasCapacity(node) &&
        this.mayReceive(block, node) &&
        !(misplacedOnly && node.location.rack === serving[0]?.location.rack);
      const [target] = this.placement.choose({
        count: 1,
        bytes: block.length,
        holders: [...serving, ...incoming],
        accepts,
      });
      if (!target) return;
      this.transfers.start(block, source, holders, target.ready!);
    }
  }

  /**
   * Removes what a block does not need. Only copies that a connected node has reported on its present connection
   * count here, since any other may be gone by now. So the last good copy is never the one to go.
   */
  private trim(block: Block): void {
    const others = this.blocks.othersOf(block);
    if (others.length === 0 && block.copies.length <= block.file.replication) return;
    const confirmed = (): DataNode[] =>
      block.copies
        .filter((session) => session === session.node.ready && session.node.inService)
        .map(({ node }) => node);
    if (confirmed().length < this.wantedCopies(block)) return;
    for (const { session, doomed } of others) {
      const beingReplaced = this.transfers.targetsOf(block).includes(session.node);
      if (!doomed && !beingReplaced && session.connected) this.blocks.doom(block, session);
    }
    for (let holders = confirmed(); holders.length > block.file.replication; holders = confirmed()) {
      this.blocks.doom(block, this.placement.chooseExcess(holders, this.leaving.get(block)).ready!);
      this.leaving.delete(block);
    }
  }
}
