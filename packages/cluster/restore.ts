import { rm } from 'node:fs/promises';
import { HowdahError } from '#base';
import type { Restored } from '#namenode';
import { isTransient, MembershipService } from '#rpc';
import { ownCopy, readBackup, type MastersCopy } from './backup.ts';
import { findDaemon, runningDaemons } from './daemon-records.ts';
import { withHomeLock } from './file-lock.ts';
import { howdahCommand } from './hints.ts';
import type { Home } from './home.ts';
import { HOST_FILE, IDENTITY_FILE, readIdentity, saveTrust, type StoredIdentity } from './identity.ts';
import { addressesOf, CHARTER_FILE, isJoined, readLayout, saveLayout, type Layout } from './layout.ts';
import { mastersStanding } from './network/init.ts';
import { configuredPorts } from './ports.ts';
import { channelsOf, localCaller } from './reach.ts';
import { siteSettings } from './site-settings.ts';
import { startCluster } from './start.ts';
import { stopDaemons } from './stop.ts';
import { storageOf } from './storage-directories.ts';

const PROBE_TIMEOUT_MS = 3000;

export interface RestoreClusterOptions {
  /** One of `checkpointsOf`. By default the SecondaryNameNode's newest copy. */
  checkpoint?: string;
  /** A directory that `backUpMasters` wrote. */
  backup?: string;
  /** Where others reach this host, if it is to take the masters' place. */
  address?: string;
  say(this: void, line: string): void;
  /** Called before the start, which may fail for reasons of its own. */
  onRestored(this: void, restored: Restored): void;
}

export async function checkpointsOf(home: Home, { identity, secondaryDir } = ownCopy(home)): Promise<string[]> {
  const { listCheckpoints } = await import('#namenode');
  return listCheckpoints({ secondaryDir, clusterId: identity.clusterId });
}

/**
 * Gives a NameNode that is down a copy of the namespace, and starts the cluster afresh on it. In any home but the
 * masters', that home becomes the masters', and the answer is `moved`.
 */
export async function restoreCluster(home: Home, options: RestoreClusterOptions): Promise<'in place' | 'moved'> {
  const { checkpoint, backup, say, onRestored } = options;
  const copy = backup === undefined ? ownCopy(home) : readBackup(backup);
  const { clusterId } = copy.identity;
  const names = await checkpointsOf(home, copy);
  if (checkpoint !== undefined && !names.includes(checkpoint)) {
    throw new HowdahError(
      'NOT_FOUND',
      `There is no checkpoint ${checkpoint}. There are: ${names.join(', ') || 'none'}.`,
    );
  }
  await home.create();
  const moved = await withHomeLock(home, say, async () => {
    const earlier = readLayout(home);
    const heldId = earlier ? readIdentity(home).clusterId : home.read<StoredIdentity>(IDENTITY_FILE)?.clusterId;
    if ((heldId ?? clusterId) !== clusterId) {
      throw new HowdahError(
        'BAD_STATE',
        `${home.root} belongs to another cluster. Set HOWDAH_HOME to a new directory.`,
      );
    }
    await refuseRunningNameNode(home, earlier);
    const layout = earlier && !isJoined(earlier) ? earlier : mastersLayout(home, earlier, copy, options);
    // The secondary holds its copy open, and running jobs rely on the namespace that is lost.
    await stopDaemons(runningDaemons(home), say);
    const { restoreNameNode } = await import('#namenode');
    const nameNodeDir = storageOf(home, siteSettings(home, layout.properties), { role: 'namenode' }).dataDir;
    onRestored(await restoreNameNode({ clusterId, secondaryDir: copy.secondaryDir, nameNodeDir, checkpoint }));
    if (layout !== earlier) await becomeMasters(home, layout, copy.identity);
    return layout !== earlier && layout.standing !== undefined;
  });
  await startCluster(home, { say });
  return moved ? 'moved' : 'in place';
}

/** Two NameNodes would each give out the same ids. */
async function refuseRunningNameNode(home: Home, layout: Layout | undefined): Promise<void> {
  const isElsewhere = layout !== undefined && isJoined(layout);
  if (!(isElsewhere ? await mastersAnswer(home, layout) : findDaemon(home, { role: 'namenode' }))) return;
  const where = isElsewhere ? ` on ${layout.standing!.master}` : '';
  const message = `The NameNode is running, so nothing was restored. To replace its namespace, first run ${howdahCommand()} stop${where}.`;
  throw new HowdahError('BAD_STATE', message);
}

async function mastersAnswer(home: Home, { ports, standing }: Layout): Promise<boolean> {
  const channels = channelsOf(home);
  const namenode = channels.client(MembershipService, addressesOf(ports, standing).namenode, localCaller(home));
  return namenode
    .call('GetCharter', {}, PROBE_TIMEOUT_MS)
    .then(
      () => true,
      (error: unknown) => !isTransient(error),
    )
    .finally(() => channels.close());
}

function mastersLayout(
  home: Home,
  earlier: Layout | undefined,
  { identity, properties: shared, portChoice }: MastersCopy,
  { address }: RestoreClusterOptions,
): Layout {
  const properties = { ...shared, ...earlier?.properties };
  const standing = identity.certificateAuthority && mastersStanding({ address }, earlier?.standing);
  const ports = earlier?.ports ?? configuredPorts(siteSettings(home, properties));
  return { workers: earlier?.workers ?? (standing ? 0 : 1), portChoice, ports, properties, standing };
}

async function becomeMasters(home: Home, layout: Layout, identity: StoredIdentity): Promise<void> {
  await home.write(IDENTITY_FILE, identity);
  if (identity.certificateAuthority) await saveTrust(home, identity.certificateAuthority.certificate);
  await saveLayout(home, layout);
  await Promise.all([HOST_FILE, CHARTER_FILE].map((name) => rm(home.path(name), { force: true })));
}
