import { constants } from 'node:fs';
import { open, type FileHandle } from 'node:fs/promises';
import { HowdahError } from '#base';

/**
 * Opens a file that a task says it wrote. The tracker can read far more than the task, which chose the path and can
 * change what it leads to, so what was opened must prove to be a plain file of the task's own account.
 */
export async function openTaskFile(path: string, uid: number): Promise<FileHandle> {
  const refusal = (cause?: unknown): HowdahError =>
    new HowdahError('NOT_FOUND', `${path} is not a file that the task wrote.`, { cause });
  // Opening a FIFO would otherwise wait for a writer.
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK | constants.O_NOCTTY;
  const file = await open(path, flags).catch((cause: unknown) => Promise.reject(refusal(cause)));
  try {
    const stats = await file.stat();
    if (stats.isFile() && stats.uid === uid) return file;
    throw refusal();
  } catch (error) {
    await file.close();
    throw error;
  }
}
