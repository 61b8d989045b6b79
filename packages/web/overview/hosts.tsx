import type { VNode } from 'preact';
import { formatBytes } from '#base';
import { formatNumber, type Host } from '../index.ts';
import { Badge, Card, Name } from '../parts/basics.tsx';
import { Table, type Column } from '../parts/table.tsx';
import { SpaceBar } from './space-bar.tsx';

const RETIREMENTS = { none: '', 'under way': 'Decommissioning', done: 'Decommissioned' };

const COLUMNS: Column<Host>[] = [
  { title: 'Host', class: 'strong', cell: ({ name }) => <Name of={name} /> },
  {
    title: 'Daemons',
    class: 'main',
    cell: ({ daemons, disks }) => (
      <div class="badges">
        {daemons.map(({ name, ready, reason }) => (
          <span title={reason || undefined}>
            <Badge tone={ready ? 'quiet' : 'critical'} icon={ready ? 'check' : 'cross'}>
              {name}
              {!ready && <span class="unseen"> is not ready</span>}
            </Badge>
          </span>
        ))}
        {disks && disks.retirement !== 'none' && <Badge tone="warning">{RETIREMENTS[disks.retirement]}</Badge>}
      </div>
    ),
  },
  { title: 'Rack', class: 'optional muted', cell: ({ disks }) => disks?.rack },
  { title: 'Blocks', class: 'number optional', cell: ({ disks }) => disks && formatNumber(disks.replicas) },
  { title: 'Stored', class: 'number optional', cell: ({ disks }) => disks && formatBytes(disks.space.used) },
  {
    title: 'Disks',
    class: 'optional',
    cell: ({ disks }) =>
      disks &&
      disks.space.capacity > 0 && (
        <div class="gauge">
          <SpaceBar space={disks.space} />
          {formatBytes(disks.space.remaining)} free
        </div>
      ),
  },
  { title: 'Slots', class: 'number', cell: ({ slots }) => slots && `${slots.running} of ${slots.total}` },
];

export function Hosts({ hosts }: { hosts: Host[] }): VNode {
  return (
    <Card title="Hosts">
      <Table label="Hosts" columns={COLUMNS} rows={hosts} keyOf={({ name }) => name} />
    </Card>
  );
}
