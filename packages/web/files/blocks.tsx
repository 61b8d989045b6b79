import type { VNode } from 'preact';
import { formatBytes } from '#base';
import { useLive } from '../data/live.ts';
import { formatNumber, type Block } from '../index.ts';
import { Badge, Card, Empty, Loaded } from '../parts/basics.tsx';
import { LongTable, type Column } from '../parts/table.tsx';

const COLUMNS: Column<Block>[] = [
  { title: 'Block', class: 'optional muted', cell: ({ id }) => id },
  { title: 'From byte', class: 'number', cell: ({ offset }) => formatNumber(offset) },
  { title: 'Size', class: 'number', cell: ({ length }) => formatBytes(length) },
  {
    title: 'Copies on',
    class: 'main',
    cell: ({ hosts, growing }) => (
      <div class="badges">
        {hosts.toSorted().map((host) => (
          <Badge tone="quiet">{host}</Badge>
        ))}
        {hosts.length === 0 && <Badge tone="critical">No host</Badge>}
        {growing && <Badge tone="busy">Being written</Badge>}
      </div>
    ),
  },
];

export function BlocksCard({ path }: { path: string }): VNode {
  return (
    <Card>
      <Loaded live={useLive('blocks', { path }, () => 3000)}>
        {(blocks) =>
          blocks.length === 0 ? (
            <Empty icon="file" title="An empty file has no blocks" />
          ) : (
            <LongTable label="Blocks" columns={COLUMNS} rows={blocks} keyOf={({ id }) => id} />
          )
        }
      </Loaded>
    </Card>
  );
}
