import { posix } from 'node:path';
import { hasCode } from '#base';
import type { LocatedFile } from '#client';
import type { proto } from '#rpc';
import type { hadoop } from '../messages.ts';
import { describeFile, existing, type Call, type Handlers } from './call.ts';

const NO_QUOTA = -1;
/** How a client opens a file by a handle, wherever it has been moved. */
const PATH_OF_INODE = /^\/\.reserved\/\.inodes\/(\d+)$/;

/** Calls that change nothing. To the first few, a missing path is an empty answer and no error. */
export const LOOKUP_CALLS = {
  getFileInfo: fileInfo,
  getFileLinkInfo: fileInfo,

  async getLocatedFileInfo({ path }, call) {
    try {
      const file = await locate(path, call);
      return { status: { ...describeFile(file.status), locations: call.locations.toRead(file) } };
    } catch (error) {
      if (!hasCode(error, 'NOT_FOUND', 'IS_A_DIRECTORY')) throw error;
      return fileInfo({ path }, call);
    }
  },

  async getListing({ path: given, startAfter, withLocations }, call) {
    const path = call.dfs.resolve(given);
    const page = await listingPage(path, startAfter, call);
    if (!page) return {};
    const describe = async (entry: proto.InodeStatus): Promise<hadoop.FileStatusInit> => {
      const status = describeFile(entry, entry.name);
      if (!withLocations || entry.isDirectory) return status;
      const file = await locate(posix.join(path, entry.name), call).catch((error: unknown): LocatedFile => {
        // Whoever may list a directory sees all of it.
        if (!hasCode(error, 'PERMISSION_DENIED', 'NOT_FOUND', 'IS_A_DIRECTORY', 'BLOCK_UNREADABLE')) throw error;
        return { status: { ...entry, path }, blocks: [] };
      });
      return { ...status, locations: call.locations.toSee(file) };
    };
    return { listing: { entries: await Promise.all(page.entries.map(describe)), remaining: page.remaining } };
  },

  async getBlockLocations({ path, offset, length }, call) {
    return { locations: call.locations.toRead(await locate(path, call), offset, offset + length) };
  },

  async getPreferredBlockSize({ path }, { dfs }) {
    return { size: (await existing(dfs, path)).blockSize };
  },

  async getContentSummary({ path }, { dfs }) {
    const { nameQuota = NO_QUOTA, spaceQuota = NO_QUOTA, ...usage } = await dfs.contentSummary(path);
    const erasureCoding = usage.directories === 0 ? 'Replicated' : '';
    return { summary: { ...usage, nameQuota, spaceQuota, erasureCoding } };
  },

  async getQuotaUsage({ path }, { dfs }) {
    const { nameQuota = NO_QUOTA, spaceQuota = NO_QUOTA, ...usage } = await dfs.contentSummary(path);
    return { usage: { ...usage, names: usage.files + usage.directories, nameQuota, spaceQuota } };
  },

  checkAccess: ({ path, access }, { dfs }) => dfs.checkAccess(path, access),
} satisfies Partial<Handlers>;

async function fileInfo({ path }: hadoop.PathRequest, { dfs }: Call): Promise<hadoop.StatusReplyInit> {
  const status = await dfs.stat(path);
  return { status: status && describeFile(status) };
}

function locate(path: string, { session, dfs }: Call): Promise<LocatedFile> {
  const [, inodeId = 0] = PATH_OF_INODE.exec(path) ?? [];
  return session.layer.locate(dfs.resolve(path), Number(inodeId));
}

/** A file is listed as one entry with no name. */
async function listingPage(path: string, startAfter: string, call: Call): Promise<proto.ListResponse | undefined> {
  try {
    return await call.session.layer.call('List', { path, startAfter });
  } catch (error) {
    if (hasCode(error, 'NOT_FOUND')) return undefined;
    if (!hasCode(error, 'NOT_A_DIRECTORY')) throw error;
    const status = await call.dfs.stat(path);
    return status && { entries: [{ ...status, name: '' }], remaining: 0 };
  }
}
