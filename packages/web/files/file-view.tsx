import type { VNode } from 'preact';
import { formatBytes, KIB } from '#base';
import { formatMode } from '../data/format.ts';
import { navigate, useQuery } from '../data/navigation.ts';
import { parentOf } from '../data/paths.ts';
import { counted, filesAddress, type Entry } from '../index.ts';
import { Badge, Choices, Facts, Name, Time } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { Actions } from './actions.tsx';
import { BlocksCard } from './blocks.tsx';
import { PreviewCard } from './preview.tsx';

export function FileView({ path, entry, heading }: { path: string; entry: Entry; heading: VNode }): VNode {
  const showsBlocks = useQuery('view') === 'blocks';
  const { length, owner, group, mode, modifiedMs, replication, beingWritten } = entry;
  const choices = [
    { label: 'Contents', href: filesAddress(path), isCurrent: !showsBlocks },
    { label: 'Blocks', href: `${filesAddress(path)}?view=blocks`, isCurrent: showsBlocks },
  ];
  return (
    <>
      <div class="heading">
        {heading}
        <div class="actions">
          <a class="button" href={`/run?input=${encodeURIComponent(path)}`}>
            <Icon name="play" />
            Run an example
          </a>
          <Actions
            items={[{ path, entry }]}
            onGone={(newPath) => navigate(filesAddress(newPath ?? parentOf(path)), { replace: true })}
          />
        </div>
      </div>
      <Facts
        facts={{
          Size: formatBytes(length) + (length < KIB ? '' : ` (${counted(length, 'byte')})`),
          Modified: <Time ms={modifiedMs} />,
          Owner: <Name of={owner} />,
          Group: <Name of={group} />,
          Permissions: <span class="mono">{formatMode(mode)}</span>,
          'Copies wanted': replication,
          State: beingWritten && <Badge tone="busy">Being written</Badge>,
        }}
      />
      <Choices look="tabs" label="Views" choices={choices} />
      {showsBlocks ? <BlocksCard path={path} /> : <PreviewCard key={modifiedMs} path={path} isGrowing={beingWritten} />}
    </>
  );
}
