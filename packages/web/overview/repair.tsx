import type { VNode } from 'preact';
import { counted, formatNumber, type Storage } from '../index.ts';
import { Badge, Card, Facts, PathLink } from '../parts/basics.tsx';
import { Table, type Column } from '../parts/table.tsx';

const BLOCKS_SHOWN = 6;

const COLUMNS: Column<Storage['endangered'][number]>[] = [
  { title: 'File', class: 'main', cell: ({ path }) => <PathLink path={path} query="?view=blocks" /> },
  { title: 'Block', class: 'optional muted', cell: ({ id }) => id },
  { title: 'Copies on', cell: ({ hosts }) => hosts.join(', ') || <Badge tone="critical">No host</Badge> },
  { title: 'Being copied to', class: 'optional', cell: ({ targetHosts }) => targetHosts.join(', ') || '–' },
];

/** Nothing, while every block is safe. */
export function Repair({ storage }: { storage: Storage }): VNode | null {
  const { missingBlocks, underReplicatedBlocks, lastCopyBlocks, copiesUnderWay } = storage;
  const endangered = storage.endangered.slice(0, BLOCKS_SHOWN);
  const total = missingBlocks + underReplicatedBlocks;
  if (total === 0) return null;
  const repair = copiesUnderWay > 0 && (
    <Badge tone="busy" icon="spinner">
      {counted(copiesUnderWay, 'copy', 'copies')} under way
    </Badge>
  );
  return (
    <Card title="Endangered blocks" aside={repair}>
      <Facts
        facts={{
          'With no copy': formatNumber(missingBlocks),
          'Down to one copy': formatNumber(lastCopyBlocks),
          'With several, but too few': formatNumber(underReplicatedBlocks - lastCopyBlocks),
        }}
      />
      {endangered.length > 0 && (
        <Table label="Endangered blocks" columns={COLUMNS} rows={endangered} keyOf={({ id }) => id} />
      )}
      {total > endangered.length && (
        <footer>
          <span>
            <code>hdfs fsck PATH</code> lists all that are under a path.
          </span>
        </footer>
      )}
    </Card>
  );
}
