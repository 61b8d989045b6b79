import { basename } from 'node:path/posix';
import { hasCode } from '#base';
import type { Dfs, DfsStatus } from '#client';
import type { Trash, TrashedItem } from '#web';
import { entryFrom } from './files.ts';

const MAX_ITEMS = 1000;
/** The mode of the directories that the NameNode makes in the trash, to stand for a deleted item's parents. */
const STAND_IN_MODE = 0o700;
/** What it appends to a name that is in the trash already: the time, in milliseconds. */
const ARRIVAL_SUFFIX = /(?<=.)\d{13}$/s;

/** What the user has deleted, the latest batch first, each item with the path that it came from. */
export async function trashOf(dfs: Dfs): Promise<Trash> {
  const root = await dfs.stat('.Trash');
  const batches: DfsStatus[] = [];
  if (root?.isDirectory) for await (const batch of dfs.list(root.path)) if (batch.isDirectory) batches.unshift(batch);
  const items: TrashedItem[] = [];
  for (const batch of batches) {
    for await (const item of itemsIn(dfs, batch.path, '')) {
      if (items.length === MAX_ITEMS) return { items, isWhole: false };
      items.push(item);
    }
  }
  return { items, isWhole: true };
}

async function* itemsIn(dfs: Dfs, directory: string, originalDirectory: string): AsyncGenerator<TrashedItem> {
  for await (const status of dfs.list(directory)) {
    const name = basename(status.path);
    const bareName = name.replace(ARRIVAL_SUFFIX, '');
    const cameSecond = bareName !== name && (await dfs.stat(`${directory}/${bareName}`)) !== undefined;
    const origin = `${originalDirectory}/${cameSecond ? bareName : name}`;
    if (await standsIn(dfs, status, origin)) yield* itemsIn(dfs, status.path, origin);
    else yield { path: status.path, origin, entry: entryFrom(status) };
  }
}

async function standsIn(dfs: Dfs, { isDirectory, mode }: DfsStatus, origin: string): Promise<boolean> {
  if (!isDirectory || mode !== STAND_IN_MODE) return false;
  try {
    return (await dfs.stat(origin))?.isDirectory ?? false;
  } catch (error) {
    if (hasCode(error, 'PERMISSION_DENIED')) return true;
    throw error;
  }
}
