import { Meter, type Clock } from '#base';
import type { Outbox } from '../effects.ts';
import { NONE, type Block } from '../namespace/inode.ts';
import type { Grants } from './grants.ts';
import type { DataNode, Session } from './nodes.ts';

const COPY_TIMEOUT_MS = 10 * 60_000;
/** How long a node of a pipeline has to report a block that its writer has committed. */
const REPORT_TIMEOUT_MS = 5000;
/** A copy that failed keeps its place for this long, so that it is not retried in a tight loop. */
const FAILURE_PAUSE_MS = 2000;

export interface Transfer {
  target: Session;
  deadlineMs: number;
  /** Absent if the target was in the block's pipeline, and only its report is awaited. */
  source?: DataNode;
}

/** The copies that are on their way to nodes, and the limit on how many each node takes part in. */
export class Transfers {
  readonly copied: Meter;
  private readonly byBlock = new Map<Block, Transfer[]>();
  private readonly load = new Map<DataNode, number>();

  constructor(
    private readonly grants: Grants,
    private readonly clock: Clock,
    private readonly outbox: Outbox,
    private readonly maxPerNode: number,
  ) {
    this.copied = new Meter(clock);
  }

  get copiesUnderWay(): number {
    // Each is a load on both its ends.
    return [...this.load.values()].reduce((sum, load) => sum + load, 0) / 2;
  }

  targetsOf(block: Block): readonly DataNode[] {
    return this.byBlock.get(block)?.map(({ target }) => target.node) ?? NONE;
  }

  hasCapacity(node: DataNode): boolean {
    return this.loadOf(node) < this.maxPerNode;
  }

  /** The holder that should serve the next copy, if any is free to. */
  freestOf(holders: readonly DataNode[]): DataNode | undefined {
    const free = holders.filter((node) => node.ready && this.hasCapacity(node));
    return free.sort((a, b) => this.loadOf(a) - this.loadOf(b))[0];
  }

  /** The target falls back on the other holders if the source fails it. */
  start(block: Block, source: DataNode, holders: readonly DataNode[], target: Session): void {
    this.add(block, { target, source, deadlineMs: this.clock.monotonicMs() + COPY_TIMEOUT_MS });
    const sources = [source, ...holders.filter((node) => node !== source)];
    this.outbox.send(target, { copy: this.grants.toRead(block, '', sources) });
  }

  expectReport(block: Block, target: Session): void {
    this.add(block, { target, deadlineMs: this.clock.monotonicMs() + REPORT_TIMEOUT_MS });
  }

  arrived(block: Block, target: Session): void {
    const wasCopied = this.byBlock.get(block)?.some((transfer) => transfer.target === target && transfer.source);
    if (wasCopied) this.copied.add(block.length);
    this.drop(block, (transfer) => transfer.target === target);
  }

  failed(block: Block, target: Session): void {
    const transfer = this.byBlock.get(block)?.find((candidate) => candidate.target === target);
    if (transfer) transfer.deadlineMs = this.clock.monotonicMs() + FAILURE_PAUSE_MS;
  }

  forget(block: Block): void {
    this.drop(block, () => true);
  }

  /** Gives up the transfers that cannot finish any more, and returns their blocks. */
  expire(): Block[] {
    const nowMs = this.clock.monotonicMs();
    const hopeless = ({ target, deadlineMs }: Transfer): boolean => !target.connected || deadlineMs <= nowMs;
    return [...this.byBlock.keys()].filter((block) => this.drop(block, hopeless));
  }

  private add(block: Block, transfer: Transfer): void {
    this.byBlock.set(block, [...(this.byBlock.get(block) ?? []), transfer]);
    this.count(transfer, 1);
  }

  private drop(block: Block, which: (transfer: Transfer) => boolean): boolean {
    const transfers = this.byBlock.get(block);
    if (!transfers?.some(which)) return false;
    for (const transfer of transfers.filter(which)) this.count(transfer, -1);
    const kept = transfers.filter((transfer) => !which(transfer));
    if (kept.length > 0) this.byBlock.set(block, kept);
    else this.byBlock.delete(block);
    return true;
  }

  private count({ source, target }: Transfer, change: 1 | -1): void {
    if (source) for (const node of [source, target.node]) this.load.set(node, this.loadOf(node) + change);
  }

  private loadOf(node: DataNode): number {
    return this.load.get(node) ?? 0;
  }
}
