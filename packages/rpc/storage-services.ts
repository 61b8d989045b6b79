import { defineService } from './contracts.ts';
import type * as proto from './generated/index.ts';

export const NameNodeService = defineService<proto.NameNodeDefinition, proto.NameNodeHandlers>('NameNode', {
  batched: true,
});

export const NameNodeAdminService = defineService<proto.NameNodeAdminDefinition, proto.NameNodeAdminHandlers>(
  'NameNodeAdmin',
  { servedBy: 'NameNode' },
);

export const NameNodeLinkService = defineService<proto.NameNodeLinkDefinition, proto.NameNodeLinkHandlers>(
  'NameNodeLink',
  { servedBy: 'NameNode' },
);

export const DataNodeService = defineService<proto.DataNodeDefinition, proto.DataNodeHandlers>('DataNode', {
  audience: 'hosts',
});

export const BLOCK_GRANT_PURPOSE = 'block';

/** What the NameNode signs with each block location, and DataNodes check. */
export interface BlockGrant {
  /** Empty for a grant to a DataNode. */
  user: string;
  blockId: number;
  /** A grant to write is good for this stamp only. */
  stamp: number;
  mode: 'read' | 'write';
  expiresMs: number;
}
