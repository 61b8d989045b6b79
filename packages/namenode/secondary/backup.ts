import { HowdahError } from '#base';
import type { proto } from '#rpc';
import { Copies, renameDurably } from './copies.ts';

/** A directory laid out like a SecondaryNameNode's, so that a restore reads it in the same way. */
export interface BackupTarget {
  clusterId: string;
  directory: string;
}

/** Keeps what a running NameNode's `Follow` sends, up to the first whole namespace. */
export async function backUpFromNameNode(
  messages: AsyncIterable<proto.FollowMessage>,
  { clusterId, directory }: BackupTarget,
): Promise<void> {
  const copies = new Copies(directory, clusterId);
  const staged = copies.scratch('current');
  const store = await copies.openEmpty(staged);
  let isWhole = false;
  try {
    for await (const { changes, caughtUp } of messages) {
      await store.commit(changes.map(({ key, value }) => ({ key, value })));
      if ((isWhole = caughtUp)) break;
    }
  } finally {
    await store.close();
  }
  if (!isWhole) throw new HowdahError('UNAVAILABLE', 'The NameNode stopped before it had sent the whole namespace.');
  await renameDurably(staged, copies.current);
}

/** Copies the newest namespace of a SecondaryNameNode that is not following. Returns when that last changed. */
export async function backUpFromSecondary(secondaryDir: string, { clusterId, directory }: BackupTarget): Promise<Date> {
  const [held, copies] = [new Copies(secondaryDir, clusterId), new Copies(directory, clusterId)];
  const newest = await held.newest();
  if (!newest) throw new HowdahError('NOT_FOUND', `${secondaryDir} holds no copy of the namespace.`);
  const source = await held.open(newest);
  await copies.copy(source, copies.scratch('current')).finally(() => source.close());
  await copies.noteEpoch(await held.latestEpoch());
  await renameDurably(copies.scratch('current'), copies.current);
  return new Date((await copies.recordOf(copies.current))!.changedMs);
}
