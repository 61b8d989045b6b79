import { randomUUID } from 'node:crypto';
import { chmod, lchown, lstat, readdir, rename, rmdir, unlink } from 'node:fs/promises';
import pMap from 'p-map';
import { errnoOf } from '#base';

const UNLINKS_AT_ONCE = 8;
const MAX_PASSES = 3;
/** Linux takes paths of 4,096 bytes, but lets a task make a tree of any depth. */
const MAX_PATH_BYTES = 2048;
const SLASH = Buffer.from('/');

/**
 * Removes whatever a task has left at a path, whose parent must be the tracker's.
 *
 * A process of the task may still be there to swap a directory for a link, which `fs.rm` would follow. So each
 * directory is taken back and closed before it is read, after which another account cannot change its entries.
 */
export async function removeTree(path: string): Promise<void> {
  // Names are bytes, since a task's need not be UTF-8.
  const root = Buffer.from(path);
  await remove(root, root);
}

async function remove(path: Buffer, root: Buffer, pass = 1): Promise<void> {
  try {
    const stats = await lstat(path);
    if (!stats.isDirectory()) return await unlink(path);
    if (stats.uid !== process.getuid!()) await lchown(path, process.getuid!(), -1);
    await chmod(path, 0o700);
    if (path.length > root.length + MAX_PATH_BYTES) {
      const shorter = Buffer.concat([root, SLASH, Buffer.from(randomUUID())]);
      await rename(path, shorter);
      return await remove(shorter, root);
    }
    await empty(path, root);
    await rmdir(path);
  } catch (error) {
    // The tracker itself may be writing or removing here.
    if (errnoOf(error) === 'ENOTEMPTY' && pass < MAX_PASSES) return remove(path, root, pass + 1);
    if (errnoOf(error) !== 'ENOENT') throw error;
  }
}

async function empty(directory: Buffer, root: Buffer): Promise<void> {
  const names = await readdir(directory, { encoding: 'buffer' });
  await pMap(names, (name) => remove(Buffer.concat([directory, SLASH, name]), root), { concurrency: UNLINKS_AT_ONCE });
}
