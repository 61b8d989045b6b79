import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatBytes } from '#base';
import { formatMode, visibleName } from '../data/format.ts';
import { childOf } from '../data/paths.ts';
import { counted, filesAddress, formatNumber, type Entry, type Listing } from '../index.ts';
import { Badge, Empty, Name, Time } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { Filter, LongTable, useFiltered, type Column } from '../parts/table.tsx';
import { Actions } from './actions.tsx';
import { MAX_ENTRIES } from './listing.ts';

export const sizeOf = ({ isDirectory, childCount, length }: Entry): string =>
  isDirectory ? counted(childCount, 'item') : formatBytes(length);

const DETAILS: Column<Entry>[] = [
  { title: 'Size', class: 'number', sortKey: (entry) => (entry.isDirectory ? -1 : entry.length), cell: sizeOf },
  { title: 'Copies', class: 'number optional muted', cell: ({ replication }) => replication || '' },
  { title: 'Owner', class: 'optional muted', sortKey: ({ owner }) => owner, cell: ({ owner }) => <Name of={owner} /> },
  { title: 'Permissions', class: 'optional muted mono', cell: ({ mode }) => formatMode(mode) },
  {
    title: 'Modified',
    class: 'number optional muted',
    sortKey: ({ modifiedMs }) => modifiedMs,
    cell: ({ modifiedMs }) => <Time ms={modifiedMs} />,
  },
];

export function EntryTable({ directory, listing }: { directory: string; listing: Listing }): VNode {
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const rows = useFiltered(listing.entries, ({ name }) => name);
  // What the filter hides is not acted on.
  const selected = useMemo(() => rows.filter(({ name }) => ticked.has(name)), [rows, ticked]);
  if (listing.entries.length === 0) {
    return (
      <Empty icon="upload" title="This folder is empty">
        <p>Drop files or folders here to upload them.</p>
      </Empty>
    );
  }

  const toggle = (name: string): void => {
    const names = new Set(selected.map((entry) => entry.name));
    if (!names.delete(name)) names.add(name);
    setTicked(names);
  };
  const columns: Column<Entry>[] = [
    {
      title: 'Selected',
      class: 'tick',
      heading: (
        <input
          type="checkbox"
          aria-label="Select all"
          checked={selected.length > 0 && selected.length === rows.length}
          onChange={() => setTicked(new Set(selected.length === rows.length ? [] : rows.map(({ name }) => name)))}
        />
      ),
      cell: ({ name }) => (
        <input
          type="checkbox"
          aria-label={`Select ${visibleName(name)}`}
          checked={ticked.has(name)}
          onChange={() => toggle(name)}
        />
      ),
    },
    {
      title: 'Name',
      class: 'main',
      sortKey: ({ name }) => name.toLowerCase(),
      cell: ({ name, isDirectory, beingWritten }) => (
        <a class="entry" href={filesAddress(childOf(directory, name))}>
          <Icon name={isDirectory ? 'folder' : 'file'} />
          <Name of={name} />
          {beingWritten && <Badge tone="busy">Being written</Badge>}
        </a>
      ),
    },
    ...DETAILS,
  ];
  const items = selected.map((entry) => ({ path: childOf(directory, entry.name), entry }));
  return (
    <>
      <header>
        <Filter label="Filter by name" />
        {selected.length > 0 ? (
          <div class="actions">
            <span class="muted">{formatNumber(selected.length)} selected</span>
            <Actions items={items} onGone={() => setTicked(new Set())} />
          </div>
        ) : (
          <span class="muted">{summaryOf(listing)}</span>
        )}
      </header>
      <LongTable
        label="Entries"
        columns={columns}
        rows={rows}
        keyOf={({ name }) => name}
        isSelected={({ name }) => ticked.has(name)}
      />
      {rows.length === 0 && <Empty icon="file" title="No name matches the filter" />}
    </>
  );
}

function summaryOf({ entries, remaining }: Listing): string {
  const all = counted(entries.length + remaining, 'item');
  if (remaining > 0)
    return `${entries.length < MAX_ENTRIES ? 'Loaded' : 'The first'} ${formatNumber(entries.length)} of ${all}`;
  const bytes = entries.reduce((sum, { length }) => sum + length, 0);
  return bytes > 0 ? `${all}, ${formatBytes(bytes)} in files` : all;
}
