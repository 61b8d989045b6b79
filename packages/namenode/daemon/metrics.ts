import { metric, metricBy, type proto } from '#rpc';
import type { NameNodeCore } from '../core.ts';

export function nameNodeMetrics({ state, admin }: NameNodeCore): proto.Metric[] {
  const { namespace, blocks, replication, transfers, safeMode } = state;
  const { capacity, used, remaining } = admin.capacity();
  const nodes = admin.report().nodes ?? [];
  const live = nodes.filter((node) => node.live).length;
  const retired = nodes.filter((node) => !node.live && node.service === 'DECOMMISSIONED').length;
  return [
    metric('howdah_namenode_files', 'Files in the namespace.', namespace.root.usage.files),
    metric('howdah_namenode_directories', 'Directories in the namespace.', namespace.root.usage.directories),
    metric('howdah_namenode_blocks', 'Blocks of all files.', blocks.size),
    metric('howdah_namenode_missing_blocks', 'Blocks with no good copy.', replication.lostCount),
    metric('howdah_namenode_last_copy_blocks', 'Blocks that are down to one copy.', replication.lastCopyCount),
    metric('howdah_namenode_under_replicated_blocks', 'Blocks with too few copies.', replication.underReplicatedCount),
    metric('howdah_namenode_copies_under_way', 'Blocks being copied, to repair or balance.', transfers.copiesUnderWay),
    metric('howdah_namenode_safe_mode', 'Whether changes are refused.', safeMode.isOn),
    metric('howdah_namenode_capacity_bytes', 'Size of the disks in service.', capacity),
    metric('howdah_namenode_used_bytes', 'Bytes of all copies of all blocks.', used),
    metric('howdah_namenode_remaining_bytes', 'Room for more copies.', remaining),
    metricBy('state', 'howdah_namenode_datanodes', 'DataNodes, other than retired ones that are off.', [
      ['live', live],
      ['dead', nodes.length - live - retired],
    ]),
  ];
}
