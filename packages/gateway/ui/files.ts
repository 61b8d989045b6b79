import { basename, resolve } from 'node:path/posix';
import type { DfsStatus } from '#client';
import type { Block, Entry, Listing } from '#web';
import type { Lookouts } from './clients.ts';

/** A directory's first page is the NameNode's own, so that it shows at once. Later ones gather this many entries. */
const LATER_PAGE_ENTRIES = 10_000;

function entryOf(name: string, status: Omit<Entry, 'name'>): Entry {
  const { isDirectory, length, childCount, owner, group, mode, modifiedMs, replication, beingWritten } = status;
  return { name, isDirectory, length, childCount, owner, group, mode, modifiedMs, replication, beingWritten };
}

export const entryFrom = (status: DfsStatus): Entry => entryOf(basename(status.path), status);

export async function entryAt({ dfs }: Lookouts, path: string): Promise<Entry | null> {
  const status = await dfs.stat(path);
  return status ? entryFrom(status) : null;
}

/** The browser gathers the pages and sorts them, so the gateway holds nothing between calls. */
export async function listingOf({ layer }: Lookouts, path: string, after: string): Promise<Listing> {
  const entries: Entry[] = [];
  for (;;) {
    const page = await layer.call('List', { path: resolve('/', path), startAfter: entries.at(-1)?.name ?? after });
    entries.push(...page.entries.map((status) => entryOf(status.name, status)));
    const { remaining } = page;
    if (remaining === 0 || after === '' || entries.length >= LATER_PAGE_ENTRIES) return { entries, remaining };
  }
}

export async function blocksOf({ layer }: Lookouts, path: string): Promise<Block[]> {
  const { blocks } = await layer.locate(resolve('/', path));
  return blocks.map(({ id, offset, length, growing, locations }) => ({
    id,
    offset,
    length,
    growing,
    hosts: locations.map(({ host }) => host),
  }));
}
