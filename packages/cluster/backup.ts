import { chmod, readdir } from 'node:fs/promises';
import { HowdahError, makeDirectoryDurably } from '#base';
import { localFault } from '#client';
import type { Properties } from '#config';
import { isTransient, NameNodeLinkService } from '#rpc';
import { Home } from './home.ts';
import { readIdentity, readStoredIdentity, type StoredIdentity } from './identity.ts';
import { addressesOf, readLayout, type PortChoice } from './layout.ts';
import { sharedProperties } from './network/registrar.ts';
import { channelsOf } from './reach.ts';
import { settingsOf } from './site-settings.ts';
import { storageOf } from './storage-directories.ts';

const MANIFEST_FILE = 'backup.json';
const STALL_MS = 30_000;

/** All that new masters need. */
export interface MastersCopy {
  identity: StoredIdentity;
  properties: Properties;
  portChoice: PortChoice;
  /** Laid out like a SecondaryNameNode's directory. */
  secondaryDir: string;
}

/** What this home holds, if it is the masters' or the SecondaryNameNode's. */
export function ownCopy(home: Home): MastersCopy {
  const layout = readLayout(home);
  if (!layout) throw new HowdahError('BAD_STATE', `No cluster has run in ${home.root}. Check HOWDAH_HOME.`);
  if (['worker', 'client'].includes(layout.standing?.kind ?? '')) {
    throw new HowdahError(
      'BAD_STATE',
      "Only the masters' host and the SecondaryNameNode's have the namespace. Run this there.",
    );
  }
  const settings = settingsOf(home, layout);
  return {
    identity: readStoredIdentity(home),
    properties: sharedProperties(settings),
    portChoice: layout.portChoice,
    secondaryDir: storageOf(home, settings, { role: 'secondarynamenode' }).dataDir,
  };
}

export function readBackup(directory: string): MastersCopy {
  const backup = new Home(directory);
  const manifest = backup.read<Omit<MastersCopy, 'secondaryDir'>>(MANIFEST_FILE);
  if (manifest) return { ...manifest, secondaryDir: backup.root };
  throw new HowdahError('NOT_FOUND', `${backup.root} has no ${MANIFEST_FILE}, so it is not a whole backup.`);
}

/** Writes the namespace and the keys to a new directory. If the NameNode is down, it returns the age of the namespace. */
export async function backUpMasters(home: Home, directory: string): Promise<Date | undefined> {
  const { secondaryDir, ...manifest } = ownCopy(home);
  const backup = new Home(directory);
  const present = await makeDirectoryDurably(backup.root)
    .then(() => readdir(backup.root))
    .catch((error: unknown) => Promise.reject(localFault(error, backup.root)));
  if (present.length > 0) throw new HowdahError('NOT_EMPTY', `${backup.root} is not empty. Name a new directory.`);
  await chmod(backup.root, 0o700);

  const { backUpFromNameNode, backUpFromSecondary } = await import('#namenode');
  const target = { clusterId: manifest.identity.clusterId, directory: backup.root };
  const { ports, standing } = readLayout(home)!;
  const channels = channelsOf(home);
  const credential = readIdentity(home).authority.credentialOf('secondarynamenode');
  const namenode = channels.client(NameNodeLinkService, addressesOf(ports, standing).namenode, { credential });
  let asOf: Date | undefined;
  try {
    await backUpFromNameNode(namenode.stream('Follow', {}, { stallTimeoutMs: STALL_MS }), target);
  } catch (error) {
    if (!isTransient(error)) throw error;
    asOf = await backUpFromSecondary(secondaryDir, target);
  } finally {
    channels.close();
  }
  // Last, so that it marks a whole backup.
  await backup.write(MANIFEST_FILE, manifest);
  return asOf;
}
