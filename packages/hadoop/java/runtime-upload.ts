import { randomUUID } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { join } from 'node:path/posix';
import { hasCode, MIB } from '#base';
import { glob, JAVA_STAGING, type FileSystem } from '#client';
import { JavaInstallation } from './installation.ts';

/** Each set-up makes a new one, and a user may submit from several machines. */
const RUNTIMES_KEPT = 4;

/**
 * Puts Apache's jars and the adapter in the cluster, unless they are there, for workers to fetch. Each user has a copy,
 * so that none has to trust another's. Returns its path.
 */
export async function uploadRuntime(fs: FileSystem): Promise<string> {
  const { runtime } = new JavaInstallation().require();
  const { size, mtimeMs } = statSync(runtime);
  const directory = join(fs.workingDirectory, JAVA_STAGING);
  const path = join(directory, `java-${size}-${Math.floor(mtimeMs)}.tar`);
  if (await fs.stat(path)) return path;

  await fs.mkdir(directory, { recursive: true, mode: 0o700 });
  // Named as a job's directory is, so that it is swept up if this process dies.
  const partial = join(directory, `job_${randomUUID()}`);
  const writer = await fs.create(partial);
  for await (const chunk of createReadStream(runtime, { highWaterMark: MIB })) await writer.write(chunk as Buffer);
  await writer.close();
  try {
    await fs.rename(partial, path);
  } catch (error) {
    if (!hasCode(error, 'ALREADY_EXISTS')) throw error;
    await fs.remove(partial);
    return path;
  }
  const newestFirst = (await glob(fs, join(directory, 'java-*.tar'))).sort((a, b) => b.modifiedMs - a.modifiedMs);
  for (const old of newestFirst.slice(RUNTIMES_KEPT)) await fs.remove(old.path);
  return path;
}
