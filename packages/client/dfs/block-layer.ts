import { hasCode, HowdahError, messageOf } from '#base';
import type { Packet } from '#formats';
import { required, type proto } from '#rpc';
import type { Connection } from '../connection.ts';
import { BlockReader } from './block-reader.ts';
import { BlockWriter } from './block-writer.ts';
import { nameNodeCalls, newRequestId, patiently, type NameNodeCall } from './namenode-calls.ts';
import { statusAt, type DfsStatus } from './status.ts';

/** How often a read may run out of replicas that have sound bytes, with no progress in between. */
const MAX_FRUITLESS_ROUNDS = 2;

export interface KnownFile {
  /** For messages only: the file may have been renamed since. */
  path: string;
  inodeId: number;
}

/** A file that `holder` has the lease of. */
export interface LeasedFile extends KnownFile {
  holder: string;
}

/** The block being written, and how much of it has been acknowledged. */
export interface BlockProgress {
  blockId: number;
  ackedLength: number;
}

export interface OpenedFile {
  file: LeasedFile;
  status: DfsStatus;
  /** The block to go on with, if there is one. */
  block: proto.WritableBlock | undefined;
}

export interface LocatedFile {
  status: DfsStatus;
  blocks: proto.LocatedBlock[];
}

type Opening<Request> = Omit<Request, 'requestId' | 'writerHost'> & { path: string; holder: string };

/**
 * Files as sequences of blocks, for callers that bring their own checksums, lease holders and request ids. Paths are
 * absolute. It renews no lease by itself.
 */
export class BlockLayer {
  /** Any call to the NameNode, repeated through outages. */
  readonly call: NameNodeCall;
  readonly reader: BlockReader;

  constructor(private readonly connection: Connection) {
    this.call = nameNodeCalls(connection);
    this.reader = new BlockReader(connection);
  }

  async create(request: Opening<proto.CreateRequestInit>, requestId = newRequestId()): Promise<OpenedFile> {
    return opened(request, await this.call('Create', { requestId, writerHost: this.connection.host, ...request }));
  }

  async append(request: Opening<proto.AppendRequestInit>, requestId = newRequestId()): Promise<OpenedFile> {
    return opened(request, await this.call('Append', { ...request, requestId }));
  }

  /** Commits the block that was being written, if there was one, and allocates the next. */
  allocate(file: LeasedFile, previous?: BlockProgress, requestId = newRequestId()): Promise<proto.WritableBlock> {
    return this.call('AddBlock', this.commitRequest(file, previous, requestId));
  }

  write(file: LeasedFile, block: proto.WritableBlock): BlockWriter {
    return new BlockWriter(this.connection, file.path, block, (ackedLength, failedNodes) =>
      this.call('RepairPipeline', {
        requestId: newRequestId(),
        inodeId: file.inodeId,
        holder: file.holder,
        blockId: block.id,
        ackedLength,
        failedNodes,
        writerHost: this.connection.host,
      }),
    );
  }

  /** Has to follow the first flush of each block, or a recovery may take the block for one that was never begun. */
  async recordFlush(file: LeasedFile, progress: BlockProgress, requestId = newRequestId()): Promise<void> {
    await this.call('RecordFlush', this.commitRequest(file, progress, requestId));
  }

  /** Commits the block that was being written, if there was one, and closes the file. */
  async complete(file: LeasedFile, last?: BlockProgress, requestId = newRequestId()): Promise<void> {
    await this.call('Complete', this.commitRequest(file, last, requestId));
  }

  /** Takes back a block of which nothing has been flushed. */
  async dropBlock(file: LeasedFile, blockId: number, requestId = newRequestId()): Promise<void> {
    await this.call('DropBlock', this.commitRequest(file, { blockId, ackedLength: 0 }, requestId));
  }

  /** Removes the file. */
  async abandon(file: LeasedFile, requestId = newRequestId()): Promise<void> {
    await this.call('Abandon', this.commitRequest(file, undefined, requestId));
  }

  /** Gives the file up, for the NameNode to close with at least what was flushed. */
  async surrender(file: LeasedFile, requestId = newRequestId()): Promise<void> {
    await this.call('Surrender', this.commitRequest(file, undefined, requestId));
  }

  async renew(holder: string): Promise<void> {
    await this.call('RenewLease', { name: holder });
  }

  /**
   * A file's blocks. The length of one that is still growing is what its DataNodes have acknowledged. An `inodeId`
   * chooses the file in place of the path.
   */
  async locate(path: string, inodeId = 0): Promise<LocatedFile> {
    const located = await this.call('Locate', { path, inodeId, readerHost: this.connection.host });
    const status = statusAt(path, located.status);
    const last = located.blocks.at(-1);
    if (last?.growing) {
      const file = { path, inodeId: status.inodeId };
      const askAgain = async (): Promise<number> => this.reader.visibleLength(await this.relocate(file, last));
      last.length = await this.reader.visibleLength(last).catch(() => patiently(this.connection, askAgain));
      status.length = last.offset + last.length;
    }
    return { status, blocks: located.blocks };
  }

  /** As `BlockReader.read`, but it asks for fresh locations when those it has are of no use. */
  async *read(file: KnownFile, located: proto.LocatedBlock, start: number, end: number): AsyncGenerator<Packet> {
    let position = start;
    let packets: AsyncGenerator<Packet> | undefined = this.reader.read(located, start, end);
    let fruitlessRounds = 0;
    const next = async (): Promise<IteratorResult<Packet>> => {
      packets ??= this.reader.read(await this.relocate(file, located), position, end);
      try {
        return await packets.next();
      } catch (error) {
        packets = undefined;
        if (hasCode(error, 'UNAVAILABLE') || ++fruitlessRounds >= MAX_FRUITLESS_ROUNDS) throw error;
        return next();
      }
    };
    try {
      for (;;) {
        const result = await patiently(this.connection, next).catch((cause: unknown) => {
          throw cannotRead(file, cause);
        });
        if (result.done) return;
        position = result.value.offset + result.value.data.length;
        fruitlessRounds = 0;
        yield result.value;
      }
    } finally {
      await packets?.return(undefined);
    }
  }

  private async relocate({ path, inodeId }: KnownFile, block: proto.LocatedBlock): Promise<proto.LocatedBlock> {
    const { blocks } = await this.call('Locate', {
      path,
      inodeId,
      blockId: block.id,
      readerHost: this.connection.host,
    });
    const [fresh] = blocks;
    if (fresh && (fresh.growing || fresh.length >= block.length)) return fresh;
    throw new HowdahError('BAD_STATE', `${path} was truncated while it was being read.`, { path });
  }

  private commitRequest(
    file: LeasedFile,
    block: BlockProgress | undefined,
    requestId: string,
  ): proto.CommitRequestInit {
    return {
      requestId,
      inodeId: file.inodeId,
      holder: file.holder,
      blockId: block?.blockId,
      length: block?.ackedLength,
      writerHost: this.connection.host,
    };
  }
}

function opened({ path, holder }: { path: string; holder: string }, response: proto.OpenedFile): OpenedFile {
  const { inodeId } = required(response.status, 'status');
  const status = statusAt(path, response.status);
  return { file: { path, inodeId, holder }, status, block: response.block ?? undefined };
}

function cannotRead({ path }: KnownFile, cause: unknown): unknown {
  if (!hasCode(cause, 'UNAVAILABLE', 'BLOCK_UNREADABLE', 'CORRUPT_DATA')) return cause;
  const message = `Cannot read ${path}. ${messageOf(cause)} \`howdah fsck ${path}\` shows the state of its blocks.`;
  return new HowdahError(cause.code === 'CORRUPT_DATA' ? cause.code : 'BLOCK_UNREADABLE', message, { path, cause });
}
