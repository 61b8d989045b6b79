import { existsSync } from 'node:fs';
import { HowdahError } from '#base';
import { epochOf, inNewEpoch } from '../ids.ts';
import { KEYS, NAMESPACE_RECORD, storeDirectory } from '../store-layout.ts';
import { Copies, renameDurably } from './copies.ts';

export interface RestoreOptions {
  clusterId: string;
  /** The data directories of the two daemons, both of which must be stopped. */
  secondaryDir: string;
  nameNodeDir: string;
  /** A name from `listCheckpoints`. By default the newest copy is restored. */
  checkpoint?: string;
}

export interface Restored {
  /** The directory that was copied. */
  source: string;
  /** When the restored namespace last changed. Whatever happened after that is lost. */
  asOf: Date;
  epoch: number;
  /** Where the NameNode's former store now is, if it had one. */
  replacedStore: string | undefined;
}

/** The names of the secondary's dated checkpoints, oldest first. */
export function listCheckpoints({
  secondaryDir,
  clusterId,
}: Pick<RestoreOptions, 'secondaryDir' | 'clusterId'>): Promise<string[]> {
  return new Copies(secondaryDir, clusterId).checkpointNames();
}

/**
 * Gives the NameNode a store from the secondary, in a new epoch. It deletes nothing. Once the cluster runs again,
 * `DfsAdmin.fsck` names the files that lack blocks, and `DfsAdmin.report` counts the replicas that lack files.
 */
export async function restoreNameNode(options: RestoreOptions): Promise<Restored> {
  const copies = new Copies(options.secondaryDir, options.clusterId);
  const { checkpoint } = options;
  const names = await copies.checkpointNames();
  const newest = await copies.newest();
  const source = checkpoint === undefined ? newest : names.includes(checkpoint) && copies.checkpoint(checkpoint);
  const record = source && (await copies.recordOf(source));
  if (!newest || !source || !record) {
    const wanted = checkpoint === undefined ? 'copy of the namespace' : `checkpoint ${checkpoint}`;
    const message = `${options.secondaryDir} holds no ${wanted}. Its checkpoints are: ${names.join(', ') || 'none'}.`;
    throw new HowdahError('NOT_FOUND', message);
  }
  const target = storeDirectory(options.nameNodeDir);
  const known = [await recordIfReadable(copies, newest), await recordIfReadable(copies, target)];
  const latestEpoch = Math.max(await copies.latestEpoch(), ...known.map((other) => epochOf(other?.lastId ?? 0)));
  const restored = inNewEpoch(record, latestEpoch);
  await copies.noteEpoch(epochOf(restored.lastId));

  const staged = `${target}.partial`;
  const original = await copies.open(source);
  await copies.copy(original, staged).finally(() => original.close());
  const store = await copies.open(staged);
  await store.commit([{ key: KEYS.namespace, value: NAMESPACE_RECORD.encode(restored) }]).finally(() => store.close());

  const replacedStore = existsSync(target) ? `${target}.replaced-${new Date().toISOString()}` : undefined;
  if (replacedStore) await renameDurably(target, replacedStore);
  await renameDurably(staged, target);
  return { source, asOf: new Date(record.changedMs), epoch: epochOf(restored.lastId), replacedStore };
}

/** A store that cannot be read is the usual reason for a restore, but one that is in use must be left alone. */
async function recordIfReadable(copies: Copies, path: string): ReturnType<Copies['recordOf']> {
  if (!existsSync(path)) return undefined;
  return copies.recordOf(path).catch((error: Error) => {
    if ((error.cause as { code?: string } | undefined)?.code === 'LEVEL_LOCKED') throw error;
    return undefined;
  });
}
