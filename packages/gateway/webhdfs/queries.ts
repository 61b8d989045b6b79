// The operations that ask about the file system, a tree or a user.
import { KIB } from '#base';
import type { ContentSummary } from '#client';
import { CHUNK_BYTES } from '#formats';
import { statusOf, type Call, type Operations } from './call.ts';

const NO_QUOTA = -1;
const CRC32C = 2;
/** Hadoop's default, and the only one that fits a cluster with one kind of disk. */
const STORAGE_POLICY = {
  id: 7,
  name: 'HOT',
  storageTypes: ['DISK'],
  creationFallbacks: [],
  replicationFallbacks: [],
  copyOnCreateFile: false,
};

export const queryOperations: Operations = {
  async 'GET GETCONTENTSUMMARY'({ dfs, path }) {
    const summary = await dfs.contentSummary(path);
    const { files: fileCount, directories: directoryCount, length } = summary;
    const ecPolicy = directoryCount === 0 ? 'Replicated' : '';
    const snapshots = { snapshotLength: 0, snapshotFileCount: 0, snapshotDirectoryCount: 0, snapshotSpaceConsumed: 0 };
    return { ContentSummary: { fileCount, directoryCount, length, ecPolicy, ...quotasOf(summary), ...snapshots } };
  },

  async 'GET GETQUOTAUSAGE'({ dfs, path }) {
    const summary = await dfs.contentSummary(path);
    return { QuotaUsage: { fileAndDirectoryCount: summary.files + summary.directories, ...quotasOf(summary) } };
  },

  async 'GET GETSTATUS'({ dfs }) {
    const { capacity, used, remaining } = await dfs.capacity();
    return { FsStatus: { capacity, used, remaining } };
  },

  async 'GET GETSERVERDEFAULTS'({ connection: { settings } }) {
    const FsServerDefaults = {
      blockSize: settings.get('blockSize'),
      replication: settings.get('replication'),
      trashInterval: Math.ceil(settings.get('trashIntervalMs') / 60_000),
      bytesPerChecksum: CHUNK_BYTES,
      checksumType: CRC32C,
      writePacketSize: 64 * KIB,
      fileBufferSize: 4 * KIB,
      encryptDataTransfer: false,
      keyProviderUri: '',
      defaultStoragePolicyId: STORAGE_POLICY.id,
    };
    return { FsServerDefaults };
  },

  'GET GETHOMEDIRECTORY': async ({ dfs }) => ({ Path: dfs.workingDirectory }),
  'GET GETTRASHROOT': async ({ dfs }) => ({ Path: trashIn(dfs.workingDirectory) }),
  'GET GETTRASHROOTS': async (call) => ({ Paths: await trashRoots(call) }),

  'GET CHECKACCESS'({ dfs, path, parameters }) {
    const action = parameters.matching('fsaction', /^[r-][w-][x-]$/, 'like r-x') ?? parameters.missing('fsaction');
    return dfs.checkAccess(path, parseInt(action.replace(/\w/g, '1').replaceAll('-', '0'), 2));
  },

  async 'GET GETACLSTATUS'(call) {
    const { owner, group, mode } = await statusOf(call);
    return { AclStatus: { owner, group, permission: mode.toString(8), stickyBit: mode >= 0o1000, entries: [] } };
  },

  async 'GET GETSTORAGEPOLICY'(call) {
    await statusOf(call);
    return { BlockStoragePolicy: STORAGE_POLICY };
  },
  'GET GETALLSTORAGEPOLICY': async () => ({ BlockStoragePolicies: { BlockStoragePolicy: [STORAGE_POLICY] } }),

  /** As Hadoop answers without Kerberos. */
  'GET GETDELEGATIONTOKEN': async () => ({ Token: null }),
};

function quotasOf({ nameQuota, spaceQuota, spaceConsumed }: ContentSummary): object {
  return { quota: nameQuota ?? NO_QUOTA, spaceQuota: spaceQuota ?? NO_QUOTA, spaceConsumed, typeQuota: {} };
}

function trashIn(home: string): string {
  return `${home}/.Trash`;
}

async function trashRoots({ dfs, parameters }: Call): Promise<object[]> {
  const homes = parameters.flag('allusers') ? dfs.list('/user') : [{ path: dfs.workingDirectory }];
  const roots: object[] = [];
  for await (const home of homes) {
    const trash = await dfs.stat(trashIn(home.path));
    if (!trash) continue;
    const { path, owner, group, mode, modifiedMs, accessedMs, isDirectory } = trash;
    const times = { modification_time: modifiedMs, access_time: accessedMs };
    roots.push({ path, isdir: isDirectory, owner, group, permission: mode.toString(8), ...times });
  }
  return roots;
}
