import { KIB } from '#base';
import { DfsAdmin } from '#client';
import { CHUNK_BYTES } from '#formats';
import { required, type proto } from '#rpc';
import type { hadoop } from '../messages.ts';
import type { Handlers } from './call.ts';

const CORRUPT_FILES_PER_PAGE = 1000;

const NODE_CHOICES: Partial<Record<hadoop.NodeChoice, (node: proto.DataNodeReport) => boolean>> = {
  ALL_NODES: () => true,
  LIVE_NODES: ({ live }) => live,
  DEAD_NODES: ({ live }) => !live,
  DECOMMISSIONING_NODES: ({ service }) => service === 'DECOMMISSIONING',
};

/** HDFS's default, which is all disks. */
const HOT_POLICY: hadoop.PolicyReplyInit = { policy: { id: 7, name: 'HOT', storage: { types: ['DISK'] } } };

const none = (): void => undefined;

/** Calls on the cluster as a whole. */
export const CLUSTER_CALLS = {
  getServerDefaults(_, { session: { connection } }) {
    const { settings } = connection;
    return {
      defaults: {
        blockSize: settings.get('blockSize'),
        replication: settings.get('replication'),
        trashMinutes: Math.ceil(settings.get('trashIntervalMs') / 60_000),
        checksumType: 'CRC32C',
        chunkBytes: CHUNK_BYTES,
        packetBytes: 64 * KIB,
        bufferBytes: 4 * KIB,
      },
    };
  },

  async getFsStats(_, { session }) {
    const { space, underReplicatedBlocks, missingBlocks } = await new DfsAdmin(session.connection).report();
    // A block with only corrupt copies counts as missing.
    return { ...space, underReplicatedBlocks, missingBlocks, corruptBlocks: 0 };
  },

  async getDatanodeReport({ choice }, { session, locations }) {
    const { nodes } = await new DfsAdmin(session.connection).report();
    const describe = ({ location, space, service, replicas, silentMs }: proto.DataNodeReport): hadoop.NodeInit => ({
      ...locations.node(required(location, 'location')),
      ...space,
      poolUsed: space?.used,
      adminState: service,
      replicas,
      lastContactMs: Date.now() - silentMs,
    });
    return { nodes: nodes.filter((node) => NODE_CHOICES[choice]?.(node)).map(describe) };
  },

  async setSafeMode({ action }, { session }) {
    const admin = new DfsAdmin(session.connection);
    if (action !== 'get') await admin.setSafeMode(action);
    return { result: (await admin.report()).safeMode !== '' };
  },

  /** The cookie counts the files that the client has had. */
  async listCorruptFileBlocks({ path, cookie }, { session }) {
    const start = Number(cookie) || 0;
    const paths: string[] = [];
    let seen = 0;
    await new DfsAdmin(session.connection).fsck(path, {
      onFile(file) {
        const isLost = file.blocks.some(({ condition }) => ['BLOCK_CORRUPT', 'BLOCK_MISSING'].includes(condition));
        if (isLost && seen++ >= start && paths.length < CORRUPT_FILES_PER_PAGE) paths.push(file.path);
      },
    });
    return { corrupt: { paths, cookie: String(start + paths.length) } };
  },

  getStoragePolicy: () => HOT_POLICY,
  getStoragePolicies: () => HOT_POLICY,
  getEnclosingRoot: () => ({ path: '/' }),
  getHAServiceState: () => ({ state: 'ACTIVE' }),
  getDelegationToken: none,
  getDataEncryptionKey: none,
  getEZForPath: none,
  getErasureCodingPolicy: none,
  getSnapshottableDirListing: none,
  msync: none,
  // The gateway checks all that it sends, and has reported any bad replica itself.
  reportBadBlocks: none,
} satisfies Partial<Handlers>;
