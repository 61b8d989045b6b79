import { ATTRIBUTE_CALLS } from './attributes.ts';
import type { Handlers } from './call.ts';
import { CLUSTER_CALLS } from './cluster.ts';
import { LOOKUP_CALLS } from './lookups.ts';
import { TREE_CALLS } from './tree.ts';
import { WRITING_CALLS } from './writing.ts';

export type { Call } from './call.ts';

export const CLIENT_PROTOCOL: Handlers = {
  ...LOOKUP_CALLS,
  ...TREE_CALLS,
  ...ATTRIBUTE_CALLS,
  ...WRITING_CALLS,
  ...CLUSTER_CALLS,
};
