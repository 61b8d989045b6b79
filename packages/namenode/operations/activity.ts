import type { proto } from '#rpc';
import type { DataNode } from '../blocks/nodes.ts';
import type { Actor } from '../namespace/actor.ts';
import type { State } from '../state.ts';

const ENDANGERED_SHOWN = 20;

const hostsOf = (nodes: readonly DataNode[]): string[] => nodes.map(({ location }) => location.host);

export function activityOf({ construction, replication, transfers }: State, actor: Actor): proto.StorageActivityInit {
  // Other users may not know every path.
  const endangered = actor.isSuperuser ? replication.mostEndangered(ENDANGERED_SHOWN) : [];
  return {
    written: construction.written.read(),
    copied: transfers.copied.read(),
    copiesUnderWay: transfers.copiesUnderWay,
    lastCopyBlocks: replication.lastCopyCount,
    endangered: endangered.map((block) => ({
      id: block.id,
      path: block.file.path,
      hosts: hostsOf(replication.holdersOf(block)),
      targetHosts: hostsOf(transfers.targetsOf(block)),
    })),
  };
}
