import { basename, dirname } from 'node:path';
import { HowdahError, pathError } from '#base';
import { childOf, requireDirectory, uriOf, type Item, type Target } from './item.ts';

/** Checks the last operand of a copy or move, before anything is changed. */
export async function checkDestination(destination: Target, sourceCount: number, overwrite = false): Promise<void> {
  if (sourceCount > 1) requireDirectory(destination);
  else if (!destination.status) await requireParent(destination);
  else if (!destination.status.isDirectory && !overwrite) throw pathError('ALREADY_EXISTS', destination.shown);
}

/** A name that ends in a slash means a directory to put things in, so it must itself exist. */
export async function requireParent(target: Target): Promise<void> {
  const parent = /(^|\/)\.{0,2}$/.test(target.shown) ? undefined : await target.fs.stat(dirname(target.path));
  if (parent?.isDirectory) return;
  if (parent) throw pathError('NOT_A_DIRECTORY', parent.path);
  const { message } = pathError('NOT_FOUND', target.shown);
  throw new HowdahError('NOT_FOUND', `${message}: \`${uriOf(target)}'`, { path: target.path });
}

/** A destination that is a directory receives the source inside it. */
export async function placeOf(source: Item, destination: Target): Promise<Target> {
  if (!destination.status?.isDirectory) return destination;
  const child = childOf(destination, basename(source.path), undefined);
  return { ...child, status: await child.fs.stat(child.path) };
}

export function refuseSelfContainment(source: Item, target: Target): void {
  if (source.fs !== target.fs) return;
  const refuse = (reason: string): HowdahError =>
    new HowdahError('INVALID_ARGUMENT', `\`${source.shown}' to \`${target.shown}': ${reason}`, { path: source.path });
  if (target.path === source.path) throw refuse('are identical');
  if (source.path === '/' || target.path.startsWith(`${source.path}/`)) throw refuse('is a subdirectory of itself');
}

/** A WebHDFS address may be another name for this cluster. Between two, a file's time tells their inodes apart. */
export function isSameFile(source: Item, { fs, status }: Target): boolean {
  if (source.status.inodeId !== status?.inodeId) return false;
  return source.fs === fs || source.status.modifiedMs === status.modifiedMs;
}
