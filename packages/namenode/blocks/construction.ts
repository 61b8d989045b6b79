import { Meter, type Clock } from '#base';
import type { Ids } from '../ids.ts';
import { Block, type FileInode } from '../namespace/inode.ts';
import type { Leases } from '../namespace/leases.ts';
import type { Namespace } from '../namespace/namespace.ts';
import type { BlockMap } from './block-map.ts';
import type { DataNode, Nodes } from './nodes.ts';
import type { Replication } from './replication.ts';
import type { Transfers } from './transfers.ts';

const uuidsOf = (nodes: readonly DataNode[]): string[] => nodes.map((node) => node.location.uuid);

/** The steps by which a file's list of blocks changes. Each keeps the namespace and the block map in agreement. */
export class Construction {
  readonly written: Meter;

  constructor(
    private readonly namespace: Namespace,
    private readonly leases: Leases,
    private readonly nodes: Nodes,
    private readonly blocks: BlockMap,
    private readonly transfers: Transfers,
    private readonly replication: Replication,
    private readonly ids: Ids,
    private readonly clock: Clock,
  ) {
    this.written = new Meter(clock);
  }

  pipelineOf(file: FileInode): DataNode[] {
    return file.construction?.pipeline.map((uuid) => this.nodes.get(uuid)!) ?? [];
  }

  addBlock(file: FileInode, pipeline: readonly DataNode[]): Block {
    const id = this.ids.next();
    const block = new Block(id, id, 0, file);
    this.namespace.changeFile(file, () => {
      file.blocks = file.blocks.concat(block);
      file.construction = { baseStamp: id, pipeline: uuidsOf(pipeline), truncating: false };
    });
    this.blocks.add(block);
    return block;
  }

  /** Makes the last block unfinished again, to be appended to or, with `truncateTo`, to be cut. */
  reopenLastBlock(file: FileInode, pipeline: readonly DataNode[], truncateTo?: number): void {
    const block = file.blocks.at(-1)!;
    this.blocks.unsettle(block);
    this.namespace.changeFile(file, () => {
      file.construction = { baseStamp: block.stamp, pipeline: uuidsOf(pipeline), truncating: truncateTo !== undefined };
      block.stamp = this.ids.next();
      block.length = truncateTo ?? block.length;
    });
    this.replication.review(block);
  }

  /** Gives the unfinished block a stamp that no earlier writer has, and perhaps another pipeline. */
  restamp(file: FileInode, pipeline = this.pipelineOf(file)): number {
    const block = file.unfinishedBlock!;
    block.stamp = this.ids.next();
    file.construction!.pipeline = uuidsOf(pipeline);
    this.namespace.save(file);
    return block.stamp;
  }

  commitBlock(file: FileInode, length: number): void {
    const block = file.unfinishedBlock!;
    const pipeline = this.pipelineOf(file);
    this.written.add(length - block.length);
    this.namespace.changeFile(file, () => {
      block.length = length;
      file.construction = undefined;
    });
    this.blocks.settle(block);
    for (const { ready } of pipeline) {
      if (ready && !block.copies.includes(ready)) this.transfers.expectReport(block, ready);
    }
    this.replication.review(block);
  }

  /** Drops all blocks but the first `count`. */
  keepBlocks(file: FileInode, count: number): void {
    this.forgetBlocks(file, count);
    this.namespace.changeFile(file, () => {
      if (count < file.blocks.length) file.construction = undefined;
      file.blocks = file.blocks.slice(0, count);
    });
  }

  /** Has the replicas of a file's blocks removed, from the one at `from` on. */
  forgetBlocks(file: FileInode, from = 0): void {
    for (const block of file.blocks.slice(from)) {
      this.blocks.delete(block, block.isComplete ? undefined : this.pipelineOf(file));
      this.replication.review(block);
    }
  }

  close(file: FileInode): void {
    this.leases.release(file);
    file.modifiedMs = this.clock.wallMs();
    this.namespace.save(file);
  }
}
