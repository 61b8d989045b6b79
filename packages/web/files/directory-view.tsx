import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { useQuery } from '../data/navigation.ts';
import { counted, filesAddress, type Entry } from '../index.ts';
import { Button, Card, Choices, Loaded } from '../parts/basics.tsx';
import { openDialog } from '../parts/dialog.tsx';
import { Icon } from '../parts/icon.tsx';
import { NewFolderDialog } from './dialogs.tsx';
import { DropZone, UploadButton } from './drop-zone.tsx';
import { EntryTable } from './entry-table.tsx';
import { useListing } from './listing.ts';
import { PreviewCard } from './preview.tsx';
import { upload, type Picked } from './uploads.ts';

export function DirectoryView({ path, entry, heading }: { path: string; entry: Entry; heading: VNode }): VNode {
  const listing = useListing(path);
  const showsContents = useQuery('view') === 'contents';
  const isOutput = useMemo(
    () => listing.value?.entries.some(({ name }) => name === '_SUCCESS' || name.startsWith('part-')),
    [listing.value],
  );
  const take = (picks: Picked[]): void => void upload(path, picks);
  const choices = [
    { label: counted(entry.childCount, 'item'), href: filesAddress(path), isCurrent: !showsContents },
    { label: 'As one table', href: `${filesAddress(path)}?view=contents`, isCurrent: showsContents },
  ];
  return (
    <DropZone onDrop={take}>
      <div class="heading">
        {heading}
        <div class="actions">
          <a class="button" href="/trash">
            <Icon name="trash" />
            Trash
          </a>
          <Button icon="plus" onClick={() => openDialog(<NewFolderDialog directory={path} />)}>
            New folder
          </Button>
          <UploadButton kind="primary" multiple onPick={take}>
            Upload
          </UploadButton>
        </div>
      </div>
      {(isOutput || showsContents) && <Choices look="tabs" label="Views" choices={choices} />}
      {showsContents ? (
        <PreviewCard path={path} />
      ) : (
        <Card>
          <Loaded live={listing}>{(known) => <EntryTable directory={path} listing={known} />}</Loaded>
        </Card>
      )}
    </DropZone>
  );
}
