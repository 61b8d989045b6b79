import assert from 'node:assert/strict';
import { hasCode } from '#base';
import { Dfs, LocalFileSystem, WebHdfs, type ContentSummary, type FileSystem } from '#client';
import { childrenOf, refusal, type Item, type Target } from './item.ts';

/** This cluster or another. */
export function isCluster(fs: FileSystem): fs is Dfs | WebHdfs {
  return fs instanceof Dfs || fs instanceof WebHdfs;
}

/** Every file system can do more than the interface that jobs need of it. */
export function editable({ fs }: Target): Dfs | WebHdfs | LocalFileSystem {
  assert(isCluster(fs) || fs instanceof LocalFileSystem);
  return fs;
}

export function onCluster(target: Target): Dfs | WebHdfs {
  if (isCluster(target.fs)) return target.fs;
  throw refusal(target, 'This works only in the cluster, not on local files');
}

export function onOwnCluster(target: Target): Dfs {
  const fs = onCluster(target);
  if (fs instanceof Dfs) return fs;
  throw refusal(target, 'This does not work over WebHDFS');
}

export async function mayAccess(item: Item, access: number): Promise<boolean> {
  try {
    await editable(item).checkAccess(item.path, access);
    return true;
  } catch (error) {
    if (hasCode(error, 'PERMISSION_DENIED')) return false;
    throw error;
  }
}

/**
 * `kept` has the letters of `-cp -p` and of `distcp -p`: times, permissions, extended attributes, user, group, and
 * `o` for both of those. Like cp -p, it keeps an owner or group only where that exists and the user may give files to
 * it. It returns whether it could.
 */
export async function preserve(source: Item, copy: Target, kept: string): Promise<boolean> {
  const fs = editable(copy);
  const { modifiedMs, accessedMs, mode, owner, group } = source.status;
  if (kept.includes('x') && isCluster(source.fs)) {
    for (const [name, value] of await source.fs.getXattrs(source.path))
      await onCluster(copy).setXattr(copy.path, name, value);
  }
  if (kept.includes('t')) await fs.setTimes(copy.path, { modifiedMs, accessedMs });
  if (kept.includes('p')) await fs.setPermission(copy.path, mode);
  let isComplete = true;
  for (const change of [/[og]/.test(kept) && { group }, /[ou]/.test(kept) && { owner }]) {
    if (!change) continue;
    await fs.setOwner(copy.path, change).catch((error: unknown) => {
      if (!hasCode(error, 'PERMISSION_DENIED', 'INVALID_ARGUMENT')) throw error;
      isComplete = false;
    });
  }
  return isComplete;
}

export async function summaryOf(item: Item): Promise<ContentSummary> {
  if (isCluster(item.fs)) return item.fs.contentSummary(item.path);
  const { isDirectory, length } = item.status;
  const total = { files: Number(!isDirectory), directories: Number(isDirectory), length, spaceConsumed: length };
  for (const child of isDirectory ? await childrenOf(item) : []) {
    if (child.status.isDirectory && child.status.isSpecial) continue;
    const part = await summaryOf(child);
    for (const field of ['files', 'directories', 'length', 'spaceConsumed'] as const) total[field] += part[field];
  }
  return total;
}
