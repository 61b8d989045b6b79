import type { VNode } from 'preact';
import { useLive } from '../data/live.ts';
import { parentOf, resolve } from '../data/paths.ts';
import { command, hasCode } from '../data/requests.ts';
import { makeDirectory, rename } from '../data/webhdfs.ts';
import { counted, filesAddress, type TrashedItem } from '../index.ts';
import { Button, Card, Empty, IconButton, Loaded, Name, useTitle } from '../parts/basics.tsx';
import { Dialog, Field, openDialog } from '../parts/dialog.tsx';
import { Icon } from '../parts/icon.tsx';
import { LongTable, type Column } from '../parts/table.tsx';
import { announce, attempt } from '../parts/toast.tsx';
import { DeleteForGoodDialog } from './dialogs.tsx';
import { sizeOf } from './entry-table.tsx';

const COLUMNS: Column<TrashedItem>[] = [
  {
    title: 'Deleted from',
    class: 'main',
    cell: ({ path, origin, entry }) => (
      <a class="entry" href={filesAddress(path)}>
        <Icon name={entry.isDirectory ? 'folder' : 'file'} />
        <Name of={origin} />
      </a>
    ),
  },
  { title: 'Size', class: 'number optional', cell: ({ entry }) => sizeOf(entry) },
  {
    title: 'Actions',
    heading: <span class="unseen">Actions</span>,
    cell: (item) => (
      <div class="actions in-row">
        <Button icon="undo" onClick={() => attempt(restoreInPlace(item))}>
          Restore
        </Button>
        <IconButton
          icon="trash"
          label="Delete for good"
          onClick={() => openDialog(<DeleteForGoodDialog items={[item]} />)}
        />
      </div>
    ),
  },
];

export function TrashPage(): VNode {
  useTitle('Trash');
  const trash = useLive('trash', {}, () => 3000);
  const emptying = (
    <Dialog title="Empty the trash?" action="Empty the trash" isDangerous act={() => command('empty-trash', {})}>
      <p>Everything in it is deleted for good.</p>
    </Dialog>
  );
  return (
    <>
      <div class="heading">
        <h1>Trash</h1>
        {trash.value?.items[0] && (
          <Button icon="trash" onClick={() => openDialog(emptying)}>
            Empty the trash
          </Button>
        )}
      </div>
      <Card>
        <Loaded live={trash}>
          {({ items, isWhole }) =>
            items.length === 0 ? (
              <Empty icon="trash" title="The trash is empty">
                <p>What you delete waits here for a while, so that you can restore it.</p>
              </Empty>
            ) : (
              <>
                <LongTable label="Trash" columns={COLUMNS} rows={items} keyOf={({ path }) => path} />
                {!isWhole && <footer>These are only the first {counted(items.length, 'item')}.</footer>}
              </>
            )
          }
        </Loaded>
      </Card>
    </>
  );
}

async function restore({ path }: TrashedItem, target: string): Promise<void> {
  await makeDirectory(parentOf(target));
  await rename(path, target);
  announce({ text: `Restored ${target}.` });
}

async function restoreInPlace(item: TrashedItem): Promise<void> {
  try {
    await restore(item, item.origin);
  } catch (error) {
    if (!hasCode(error, 'ALREADY_EXISTS')) throw error;
    const elsewhere = (typed: string): Promise<void> => restore(item, resolve(parentOf(item.origin), typed));
    openDialog(
      <Dialog title="Something else is in its place" action="Restore" act={(field) => elsewhere(field('path'))}>
        <Field label="Restore it as" name="path" initial={`${item.origin}-restored`} />
      </Dialog>,
    );
  }
}
