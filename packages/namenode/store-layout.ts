import { join } from 'node:path';
import { codec, type proto } from '#rpc';
import type { StoreOptions } from '#store';

/** The key of the namespace's own record, and the key prefixes of all others. */
export const KEYS = { namespace: 'meta', inode: 'i/', node: 'n/', job: 'j/', request: 'r/', member: 'm/' } as const;

export const NAMESPACE_RECORD = codec<proto.NamespaceRecordInit, proto.NamespaceRecord>('NamespaceRecord');
export const INODE_RECORD = codec<proto.InodeRecordInit, proto.InodeRecord>('InodeRecord');
export const NODE_RECORD = codec<proto.DataNodeRecordInit, proto.DataNodeRecord>('DataNodeRecord');

/** The secondary's copies carry the same label, as they are the same thing. */
export const storeLabel = (clusterId: string): StoreOptions => ({ kind: 'namenode', formatVersion: 1, clusterId });

export const storeDirectory = (nameNodeDir: string): string => join(nameNodeDir, 'namespace');

export const encodeJson = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));
