import { LRUCache } from 'lru-cache';
import { HowdahError } from '#base';
import type { BlockWriter, LeasedFile } from '#client';
import type { proto } from '#rpc';
import type { Session } from '../sessions.ts';

/** Those of clients that have died are forgotten only by being pushed out. */
const MAX_OPEN_BLOCKS = 10_000;

/** A block that a stock client has been given to write, and has yet to commit. */
export interface OpenBlock {
  readonly session: Session;
  readonly file: LeasedFile;
  readonly block: proto.WritableBlock;
  /** Set once the client has connected. It gets no second chance: the real pipeline is mended behind this one. */
  writer?: BlockWriter;
}

/** Joins a writer's calls to its transfers. The calls name a file or a block, but never both. */
export class OpenBlocks {
  private readonly byBlockId = new Map<number, OpenBlock>();
  private readonly byInodeId = new LRUCache<number, OpenBlock>({
    max: MAX_OPEN_BLOCKS,
    dispose: ({ block }) => this.byBlockId.delete(block.id),
  });

  add(open: OpenBlock): OpenBlock {
    this.byInodeId.set(open.file.inodeId, open);
    this.byBlockId.set(open.block.id, open);
    return open;
  }

  remove({ inodeId }: LeasedFile): void {
    this.byInodeId.delete(inodeId);
  }

  ofFile(session: Session, { inodeId, holder }: LeasedFile): OpenBlock | undefined {
    const open = this.byInodeId.get(inodeId);
    return open && isHeldBy(open, session, holder) ? open : undefined;
  }

  require(blockId: number): OpenBlock {
    const open = this.byBlockId.get(blockId);
    if (open) return open;
    const message = `Block ${blockId} is not being written through this gateway, which may have restarted.`;
    throw new HowdahError('LEASE_LOST', message);
  }
}

export function isHeldBy(open: OpenBlock, session: Session, holder: string): boolean {
  return open.file.holder === holder && open.session.principal.user === session.principal.user;
}
