import type { VNode } from 'preact';
import { visibleName } from '../data/format.ts';
import { nameOf, parentOf, resolve } from '../data/paths.ts';
import { ask } from '../data/requests.ts';
import { makeDirectory, remove, rename } from '../data/webhdfs.ts';
import { counted, type Entry } from '../index.ts';
import { Dialog, Field } from '../parts/dialog.tsx';

export interface Item {
  path: string;
  entry: Entry;
}

export function describe(items: readonly Item[]): string {
  return items.length === 1 ? visibleName(items[0]!.entry.name) : counted(items.length, 'item');
}

export function NewFolderDialog({ directory }: { directory: string }): VNode {
  async function create(name: string): Promise<void> {
    const path = resolve(directory, name);
    if (await ask('entry', { path })) throw new Error(`${path} exists already.`);
    await makeDirectory(path);
  }
  return (
    <Dialog title="New folder" action="Create" act={(field) => create(field('name'))}>
      <Field label="Name" name="name" />
    </Dialog>
  );
}

export function RenameDialog({ path, onDone }: { path: string; onDone: (newPath: string) => void }): VNode {
  async function renameTo(name: string): Promise<void> {
    const target = resolve(parentOf(path), name);
    if (target !== path) await rename(path, target);
    onDone(target);
  }
  return (
    <Dialog title="Rename or move" action="Rename" act={(field) => renameTo(field('name'))}>
      <Field label="New name, or a path to move it to" name="name" initial={nameOf(path)} />
    </Dialog>
  );
}

export function DeleteForGoodDialog({ items, onDone }: { items: Item[]; onDone?: () => void }): VNode {
  async function removeAll(): Promise<void> {
    for (const { path } of items) await remove(path);
    onDone?.();
  }
  return (
    <Dialog title={`Delete ${describe(items)} for good?`} action="Delete for good" isDangerous act={removeAll}>
      <p>This does not go through the trash, so it cannot be undone.</p>
    </Dialog>
  );
}
