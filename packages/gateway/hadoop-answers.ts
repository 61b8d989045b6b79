// Where HDFS answers a call otherwise than the client does, by either protocol: mostly `false` in place of an error.
import { hasCode, HowdahError, type ErrorCode } from '#base';
import type { Dfs } from '#client';
import { asJavaException, JavaException } from './java-exceptions.ts';

/** `FileSystem.rename`, which moves into a directory, and replaces nothing. */
export async function renameOrRefuse(dfs: Dfs, source: string, target: string): Promise<boolean> {
  const renaming = dfs.rename(source, target, { intoDirectory: true });
  return unless(renaming, 'NOT_FOUND', 'ALREADY_EXISTS', 'INVALID_ARGUMENT');
}

/** `FileContext.rename`, which fails with the reason. */
export async function renameOrFail(dfs: Dfs, source: string, target: string, overwrite: boolean): Promise<void> {
  if (source === target) throw new HowdahError('ALREADY_EXISTS', `The source and the target are both ${source}.`);
  await dfs.rename(source, target, overwrite ? { replace: 'file' } : {}).catch((error: unknown) => {
    const isMismatch = hasCode(error, 'IS_A_DIRECTORY', 'NOT_EMPTY', 'INVALID_ARGUMENT');
    throw isMismatch ? new JavaException('java.io.IOException', error.message) : error;
  });
}

export async function deleteOrRefuse(dfs: Dfs, path: string, recursive: boolean): Promise<boolean> {
  if (path === '/' && (recursive || (await dfs.stat(path))?.childCount === 0)) return false;
  return unless(dfs.remove(path, { recursive }), 'NOT_FOUND');
}

export function setReplicationOrRefuse(dfs: Dfs, path: string, replication: number): Promise<boolean> {
  return unless(dfs.setReplication(path, replication), 'NOT_FOUND', 'IS_A_DIRECTORY');
}

/** For a create's `catch`: a directory in the way is one more thing that exists. */
export function failToCreate(error: unknown): never {
  if (!hasCode(error, 'IS_A_DIRECTORY')) throw error;
  throw asJavaException(new HowdahError('ALREADY_EXISTS', `${error.path} already exists as a directory`));
}

/** The attributes that are named, or all if none is. */
export async function xattrsOrFail(dfs: Dfs, path: string, names: readonly string[]): Promise<[string, Buffer][]> {
  const values = await dfs.getXattrs(path);
  if (names.every((name) => values.has(name))) {
    return names.length === 0 ? [...values] : names.map((name) => [name, values.get(name)!]);
  }
  const message = 'At least one of the attributes provided was not found.';
  throw new JavaException('org.apache.hadoop.hdfs.protocol.XAttrNotFoundException', message);
}

/** For the `catch` of a change to an attribute: that it is missing, or is there, must not be said of the file. */
export function failToChangeXattr(error: unknown): never {
  if (!hasCode(error, 'NOT_FOUND', 'ALREADY_EXISTS') || error.message.startsWith('`')) throw error;
  const hadoopsWords = error.code === 'NOT_FOUND' ? 'No matching attributes found for remove operation. ' : '';
  throw new JavaException('java.io.IOException', hadoopsWords + error.message);
}

async function unless(operation: Promise<void>, ...refusals: ErrorCode[]): Promise<boolean> {
  try {
    await operation;
    return true;
  } catch (error) {
    if (hasCode(error, ...refusals)) return false;
    throw error;
  }
}
