import { hasCode, HowdahError, pathError } from '#base';
import { NO_BYTES, type BlockProgress, type DfsStatus, type LeasedFile } from '#client';
import { required } from '#rpc';
import { failToCreate } from '../../hadoop-answers.ts';
import type { hadoop } from '../messages.ts';
import { isHeldBy } from '../open-blocks.ts';
import { describeFile, existing, modeOf, type Call, type Handlers } from './call.ts';

const OVERWRITE_FLAG = 0x02;
const NEW_BLOCK_FLAG = 0x20;

/** A writer's calls, from opening a file to closing it. Its bytes come by a data transfer. */
export const WRITING_CALLS = {
  async create({ path, permission, flags, holder, parents, replication, blockSize }, { session, dfs, requestId }) {
    const overwrite = (flags & OVERWRITE_FLAG) !== 0;
    const request = {
      path: dfs.resolve(path),
      mode: modeOf(permission),
      holder,
      overwrite,
      parents,
      replication,
      blockSize,
    };
    const { status } = await session.layer.create(request, requestId).catch(failToCreate);
    return { status: describeToWriter(status) };
  },

  async append({ path, holder, flags }, { service, session, dfs, requestId, locations }) {
    const request = { path: dfs.resolve(path), holder, newBlock: (flags & NEW_BLOCK_FLAG) !== 0 };
    const { file, status, block } = await session.layer.append(request, requestId).catch(failToCreate);
    const open = block && service.openBlocks.add({ session, file, block });
    return {
      status: describeToWriter(status),
      block: open && locations.toWrite(open, status.length - open.block.length),
    };
  },

  async addBlock(request, call) {
    const { service, session, requestId, locations } = call;
    const file = await leasedFile(request, call);
    const block = await session.layer.allocate(file, await endBlock(file, request.previous, call), requestId);
    return { block: locations.toWrite(service.openBlocks.add({ session, file, block })) };
  },

  async abandonBlock(request, call) {
    const file = await leasedFile(request, call);
    await call.session.layer.dropBlock(file, required(request.block, 'block').id, call.requestId);
    call.service.openBlocks.remove(file);
  },

  /** In HDFS this pair gives a reopened block its new stamp. Here it has had one since the append. */
  updateBlockForPipeline({ block, holder }, { service, session, locations }) {
    const open = service.openBlocks.require(required(block, 'block').id);
    if (!isHeldBy(open, session, holder)) throw new HowdahError('LEASE_LOST', 'Another client is writing that block.');
    return { block: locations.toWrite(open) };
  },
  updatePipeline: () => undefined,

  /** It goes by what the pipeline has acknowledged, since the client's figure may be of an earlier block. */
  async fsync(request, call) {
    const { service, session, requestId } = call;
    const file = await leasedFile(request, call);
    const writer = service.openBlocks.ofFile(session, file)?.writer;
    if (writer) await session.layer.recordFlush(file, writer, requestId);
  },

  async complete(request, call) {
    const file = await leasedFile(request, call);
    await call.session.layer.complete(file, await endBlock(file, request.previous, call), call.requestId);
    call.service.openBlocks.remove(file);
    return { result: true };
  },

  renewLease: ({ holder }, { session }) => session.layer.renew(holder),

  async recoverLease({ path }, { dfs }) {
    try {
      await dfs.recoverLease(path);
      return { result: true };
    } catch (error) {
      if (hasCode(error, 'UNAVAILABLE')) return { result: false };
      throw error;
    }
  },

  async isFileClosed({ path }, { dfs }) {
    const { isDirectory, beingWritten } = await existing(dfs, path);
    if (isDirectory) throw pathError('IS_A_DIRECTORY', path);
    return { result: !beingWritten };
  },
} satisfies Partial<Handlers>;

/** Java takes a pipeline that is shorter than the replication for a broken one, and would demand more nodes. */
function describeToWriter(status: DfsStatus): hadoop.FileStatusInit {
  return describeFile({ ...status, replication: 1 });
}

async function leasedFile({ path, holder, inodeId }: LeasedFile, { dfs }: Call): Promise<LeasedFile> {
  return { path, holder, inodeId: inodeId || (await existing(dfs, path)).inodeId };
}

/** What to commit. A block that was reopened, and then never written to, still has to be ended on its DataNodes. */
async function endBlock(
  file: LeasedFile,
  previous: hadoop.Block | null,
  call: Call,
): Promise<BlockProgress | undefined> {
  const open = call.service.openBlocks.ofFile(call.session, file);
  if (open && !open.writer && open.block.length > 0) {
    open.writer = call.session.layer.write(file, open.block);
    await open.writer.send({ data: NO_BYTES, checksums: NO_BYTES, last: true });
    return open.writer;
  }
  return previous ? { blockId: previous.id, ackedLength: previous.length } : undefined;
}
