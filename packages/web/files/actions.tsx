import type { VNode } from 'preact';
import { command } from '../data/requests.ts';
import { downloadAddress, rename } from '../data/webhdfs.ts';
import { Button } from '../parts/basics.tsx';
import { openDialog } from '../parts/dialog.tsx';
import { Icon } from '../parts/icon.tsx';
import { announce, attempt } from '../parts/toast.tsx';
import { DeleteForGoodDialog, describe, RenameDialog, type Item } from './dialogs.tsx';
import { PermissionsDialog } from './permissions-dialog.tsx';

/** Each item takes a request of its own. */
const MAX_ITEMS = 1000;

interface Props {
  items: Item[];
  /** Told when the items have left, and where to if that was a renaming. */
  onGone: (newPath?: string) => void;
}

/** What can be done to some files and folders. */
export function Actions({ items, onGone }: Props): VNode {
  if (items.length > MAX_ITEMS) {
    return (
      <span class="muted">
        For more than {MAX_ITEMS} at once, use <code>howdah fs</code>.
      </span>
    );
  }
  const only = items.length === 1 ? items[0] : undefined;
  return (
    <>
      {only?.entry.isDirectory === false && (
        <a class="button" href={downloadAddress(only.path)} download>
          <Icon name="download" />
          Download
        </a>
      )}
      {only && (
        <Button icon="pencil" onClick={() => openDialog(<RenameDialog path={only.path} onDone={onGone} />)}>
          Rename
        </Button>
      )}
      <Button icon="lock" onClick={() => openDialog(<PermissionsDialog items={items} />)}>
        Permissions
      </Button>
      <Button icon="trash" onClick={() => attempt(moveToTrash(items, onGone))}>
        Delete
      </Button>
    </>
  );
}

/** What the trash does not take is deleted only once the user has agreed to that. */
async function moveToTrash(items: Item[], onGone: () => void): Promise<void> {
  const moved: (Item & { trashed: string })[] = [];
  for (const item of items) {
    const trashed = await command('move-to-trash', { path: item.path });
    if (trashed !== null) moved.push({ ...item, trashed });
  }
  const left = items.filter(({ path }) => !moved.some((item) => item.path === path));
  if (left.length > 0) openDialog(<DeleteForGoodDialog items={left} onDone={onGone} />);
  else onGone();
  if (moved.length === 0) return;
  announce({
    text: `Moved ${describe(moved)} to the trash.`,
    async undo() {
      for (const { path, trashed } of moved) await rename(trashed, path);
    },
  });
}
