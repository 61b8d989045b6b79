import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatMode } from '../data/format.ts';
import { setOwner, setPermission, setReplication } from '../data/webhdfs.ts';
import { Dialog, Field, type Fields } from '../parts/dialog.tsx';
import { describe, type Item } from './dialogs.tsx';

const CLASSES = ['Owner', 'Group', 'Others'];
const RIGHTS = ['Read', 'Write', 'Enter'];
const STICKY = 0o1000;

/** It starts from the first item. Only what the user changes is applied, so the others keep the rest as it is. */
export function PermissionsDialog({ items }: { items: Item[] }): VNode {
  const first = items[0]!.entry;
  const [mode, setMode] = useState(first.mode);

  async function apply(field: Fields): Promise<void> {
    const changed = (name: 'owner' | 'group' | 'replication'): string =>
      field(name) === String(first[name]) ? '' : field(name);
    const [owner, group, replication] = [changed('owner'), changed('group'), changed('replication')];
    const flipped = mode ^ first.mode;
    for (const { path, entry } of items) {
      if (replication && !entry.isDirectory) await setReplication(path, Number(replication));
      if (flipped) await setPermission(path, (entry.mode & ~flipped) | (mode & flipped));
      if (owner || group) await setOwner(path, owner, group);
    }
  }
  const box = (bit: number, label?: string): VNode => (
    <input type="checkbox" aria-label={label} checked={(mode & bit) !== 0} onChange={() => setMode(mode ^ bit)} />
  );

  return (
    <Dialog title={`Permissions of ${describe(items)}`} action="Apply" act={apply}>
      <table class="rights">
        <tr>
          <td class="mono muted">{formatMode(mode)}</td>
          {RIGHTS.map((right) => (
            <th scope="col">{right}</th>
          ))}
        </tr>
        {CLASSES.map((who, row) => (
          <tr>
            <th scope="row">{who}</th>
            {RIGHTS.map((right, column) => (
              <td>{box(0o400 >> (3 * row + column), `${who} may ${right.toLowerCase()}`)}</td>
            ))}
          </tr>
        ))}
      </table>
      {first.isDirectory && <label class="option">{box(STICKY)} Sticky: users may delete only what they own</label>}
      <div class="fields">
        <Field label="Owner" name="owner" initial={first.owner} />
        <Field label="Group" name="group" initial={first.group} />
        {!first.isDirectory && (
          <label class="field">
            Copies
            <input type="number" name="replication" min={1} required defaultValue={String(first.replication)} />
          </label>
        )}
      </div>
    </Dialog>
  );
}
