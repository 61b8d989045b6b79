import { GIB, HowdahError, KIB, pathError } from '#base';
import type { proto } from '#rpc';
import { isBeingRecovered } from '../blocks/recovery.ts';
import { WRITE, type Actor } from '../namespace/actor.ts';
import { DirectoryInode, statusOf, type Block, type FileInode } from '../namespace/inode.ts';
import type { State } from '../state.ts';
import { lastToFail, type Allocation } from './allocation.ts';
import { checkReplication } from './attributes.ts';
import { checkMode, type TreeOperations } from './tree.ts';

const MIN_BLOCK_BYTES = KIB;
const MAX_BLOCK_BYTES = 2 * GIB;
/** A file's blocks are stored and located together. */
export const MAX_BLOCKS_PER_FILE = 10_000;
const MAX_HOLDER_CHARACTERS = 200;

type Held = Pick<proto.CommitRequest, 'inodeId' | 'holder'>;

/** A writer's dealings with the NameNode, from opening a file to closing it. */
export class WriteOperations {
  private readonly softLimitMs: number;
  private readonly parentMode: number;

  constructor(
    private readonly state: State,
    private readonly tree: TreeOperations,
    private readonly allocation: Allocation,
  ) {
    this.softLimitMs = state.environment.settings.get('leaseSoftLimitMs');
    this.parentMode = 0o777 & ~state.environment.settings.get('umask');
  }

  /** Returns the inode id. */
  create(actor: Actor, request: proto.CreateRequest): number {
    const { namespace, leases } = this.state;
    const { path, blockSize } = request;
    const lease = leaseFor(actor, request.holder);
    checkMode(request.mode);
    checkReplication(request.replication);
    if (blockSize < MIN_BLOCK_BYTES || blockSize > MAX_BLOCK_BYTES) {
      const message = `The block size is ${blockSize}, but must be from ${MIN_BLOCK_BYTES} to ${MAX_BLOCK_BYTES}.`;
      throw new HowdahError('INVALID_ARGUMENT', message, { path });
    }
    const found = this.tree.lookup(actor, path);
    const replaced = found.inode;
    if (replaced && !request.overwrite) throw pathError('ALREADY_EXISTS', path);
    if (replaced instanceof DirectoryInode) throw pathError('IS_A_DIRECTORY', path);
    const parent = replaced?.parent ?? this.tree.makeParents(actor, found, request.parents, this.parentMode);
    if (replaced) {
      actor.require(WRITE, replaced);
      actor.requireUnlink(replaced);
      namespace.remove(replaced);
    }
    const file = namespace.addFile(parent, replaced?.name ?? found.missing.at(-1)!, actor.user, request);
    leases.grant(file, lease);
    if (request.allocate) this.allocateIfPossible(file, request.writerHost);
    return file.id;
  }

  /** Returns the inode id. */
  append(actor: Actor, { path, holder, newBlock }: proto.AppendRequest): number {
    const { namespace, leases, replication, construction } = this.state;
    const lease = leaseFor(actor, holder);
    const file = this.closedFile(actor, path);
    const last = file.blocks.at(-1);
    const pipeline = last ? replication.holdersOf(last).filter((node) => node.ready && node.inService) : [];
    // Reopening a block makes the copies that miss it stale, so one with copies out of reach is left as it is.
    if (
      last &&
      !newBlock &&
      last.length < file.blockSize &&
      pipeline.length > 0 &&
      pipeline.length === last.copies.length
    ) {
      namespace.requireQuota(file.parent!, { bytes: (file.blockSize - last.length) * file.replication });
      construction.reopenLastBlock(file, pipeline);
    }
    leases.grant(file, lease);
    namespace.save(file);
    return file.id;
  }

  /** The answer to a create or an append, the first time and every later time. */
  describeOpened(actor: Actor, held: Held): proto.OpenedFileInit {
    const file = this.leased(actor, held);
    return { status: statusOf(file), block: file.construction && this.describeUnfinished(actor, held) };
  }

  describeUnfinished(actor: Actor, held: Held): proto.WritableBlockInit {
    const file = this.leased(actor, held);
    return this.state.grants.toWrite(unfinished(file), actor.user, this.state.construction.pipelineOf(file));
  }

  addBlock(actor: Actor, request: proto.CommitRequest): void {
    const file = this.leased(actor, request);
    this.commitLastBlock(file, request);
    this.allocate(file, request.writerHost);
  }

  dropBlock(actor: Actor, request: proto.CommitRequest): void {
    this.commitLastBlock(this.leased(actor, request), { ...request, length: 0 });
  }

  repairPipeline(actor: Actor, request: proto.RepairPipelineRequest): void {
    const { construction } = this.state;
    const { failedNodes } = request;
    const file = this.leased(actor, request);
    const block = unfinished(file, request.blockId);
    if (request.ackedLength === 0 && block.length === 0) {
      const pipeline = this.allocation.choosePipeline(file, request.writerHost, failedNodes);
      file.construction!.baseStamp = construction.restamp(file, pipeline);
      return;
    }
    // From here the pipeline only shrinks, so that each node in it has every acknowledged byte.
    const present = construction.pipelineOf(file);
    const survivors = present.filter((node) => !failedNodes.includes(node.location.uuid));
    construction.restamp(file, survivors.length > 0 ? survivors : [lastToFail(present, failedNodes)]);
  }

  recordFlush(actor: Actor, request: proto.CommitRequest): void {
    const file = this.leased(actor, request);
    const block = unfinished(file, request.blockId);
    const length = Math.max(block.length, request.length);
    checkLength(block, length);
    this.state.construction.written.add(length - block.length);
    this.state.namespace.changeFile(file, () => (block.length = length));
  }

  complete(actor: Actor, request: proto.CommitRequest): void {
    const file = this.leased(actor, request);
    this.commitLastBlock(file, request);
    this.state.construction.close(file);
  }

  abandon(actor: Actor, held: Held): void {
    const file = this.leased(actor, held);
    actor.requireUnlink(file);
    this.state.namespace.remove(file);
  }

  surrender(actor: Actor, held: Held): void {
    this.state.recovery.takeOver(this.leased(actor, held));
  }

  /** Returns the inode id. */
  recoverLease(actor: Actor, { path }: proto.PathRequest): number {
    const file = this.tree.file(actor, path, WRITE);
    if (file.lease) this.state.recovery.takeOver(file);
    return file.id;
  }

  /** Fails with `UNAVAILABLE`, which makes a caller wait, for as long as the NameNode is closing the file. */
  requireRecovered(file: FileInode | undefined): void {
    if (!file || !isBeingRecovered(file)) return;
    const hosts = this.state.construction.pipelineOf(file).map((node) => node.location.host);
    const message = `The file is being closed, which needs its last block from a DataNode on ${hosts.join(' or ')}.`;
    throw new HowdahError('UNAVAILABLE', message);
  }

  /** A file that the user may change and nobody is writing. It starts to close one whose writer has fallen silent. */
  closedFile(actor: Actor, path: string): FileInode {
    const file = this.tree.file(actor, path, WRITE);
    if (file.lease && !isBeingRecovered(file)) {
      if (this.state.leases.silentMs(file.lease) < this.softLimitMs) {
        const remedy = `It can be taken over once that writer has been silent for ${this.softLimitMs / 1000} s`;
        throw new HowdahError('LEASE_HELD', `${path} is being written by ${file.lease.user}. ${remedy}.`, { path });
      }
      this.state.recovery.takeOver(file);
    }
    this.requireRecovered(file);
    return file;
  }

  private leased(actor: Actor, { inodeId, holder }: Held): FileInode {
    const file = this.state.namespace.file(inodeId);
    if (!file) throw new HowdahError('LEASE_LOST', 'The file was removed or replaced while it was being written.');
    if (file.lease?.holder !== holder || file.lease.user !== actor.user) {
      const message = `The file with inode id ${inodeId} has been closed, or taken from this writer.`;
      throw new HowdahError('LEASE_LOST', message);
    }
    this.state.leases.renew(file.lease);
    return file;
  }

  private allocate(file: FileInode, writerHost: string): void {
    const { namespace, construction } = this.state;
    if (file.blocks.length >= MAX_BLOCKS_PER_FILE) {
      const message = `${file.path} has ${MAX_BLOCKS_PER_FILE} blocks, which is the limit. Use a larger dfs.blocksize.`;
      throw new HowdahError('LIMIT_EXCEEDED', message, { path: file.path });
    }
    namespace.requireQuota(file.parent!, { bytes: file.blockSize * file.replication });
    const pipeline = this.allocation.choosePipeline(file, writerHost);
    construction.addBlock(file, pipeline);
  }

  /** An empty file needs no block, and a writer that does need one hears the reason when it asks. */
  private allocateIfPossible(file: FileInode, writerHost: string): void {
    try {
      this.allocate(file, writerHost);
    } catch (error) {
      if (!(error instanceof HowdahError)) throw error;
    }
  }

  /** It may be repeated, since the allocation that follows it may have to wait. */
  private commitLastBlock(file: FileInode, { blockId, length }: proto.CommitRequest): void {
    const { blocks, construction } = this.state;
    if (!file.construction) return;
    const block = unfinished(file, blockId);
    checkLength(block, length);
    if (length === 0) return construction.keepBlocks(file, file.blocks.length - 1);
    // A DataNode reports a replica before it acknowledges it, so this is a rare and short wait.
    if (!blocks.isFinalized(block, length)) {
      throw new HowdahError('UNAVAILABLE', `No DataNode has reported block ${block.id} of ${file.path} yet.`);
    }
    construction.commitBlock(file, length);
  }
}

function leaseFor({ user, attempt }: Actor, holder: string): proto.LeaseRecord {
  if (holder === '' || holder.length > MAX_HOLDER_CHARACTERS) {
    throw new HowdahError(
      'INVALID_ARGUMENT',
      `A lease holder's name must have 1 to ${MAX_HOLDER_CHARACTERS} characters.`,
    );
  }
  return { holder, user, jobId: attempt?.jobId ?? '', attemptId: attempt?.attemptId ?? '' };
}

function unfinished(file: FileInode, blockId?: number): Block {
  const block = file.unfinishedBlock;
  if (block && (blockId ?? block.id) === block.id) return block;
  throw new HowdahError('BAD_STATE', `That is not the block of ${file.path} that is being written.`, {
    path: file.path,
  });
}

function checkLength({ id, length: flushed, file }: Block, length: number): void {
  if (length >= flushed && length <= file.blockSize) return;
  const message = `Block ${id} of ${file.path} must have from ${flushed} to ${file.blockSize} bytes, not ${length}.`;
  throw new HowdahError('INVALID_ARGUMENT', message, { path: file.path });
}
