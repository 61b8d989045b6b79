import type { VNode } from 'preact';
import { visibleName } from '../data/format.ts';
import { messageOf, noteChange } from '../data/requests.ts';
import { Store, useStore } from '../data/store.ts';
import { Button, IconButton } from './basics.tsx';

const SHOWN_MS = 10_000;

interface Toast {
  text: string;
  undo?: () => Promise<unknown>;
  /** A failure stays until it is dismissed. */
  isFailure?: boolean;
}

const current = new Store<Toast | undefined>(undefined);

export function announce(toast: Toast): void {
  current.set(toast);
  if (!toast.isFailure) setTimeout(() => current.value === toast && current.set(undefined), SHOWN_MS);
}

/** For a change that has no form to show its failure in. */
export function attempt(change: Promise<unknown>): void {
  change.finally(noteChange).catch((error: unknown) => announce({ text: messageOf(error), isFailure: true }));
}

export function ToastSlot(): VNode {
  const toast = useStore(current);
  const undo = (): void => {
    current.set(undefined);
    attempt(toast!.undo!());
  };
  return (
    <div role="status">
      {toast && (
        <div class={`toast ${toast.isFailure ? 'critical' : ''}`}>
          <span>{visibleName(toast.text)}</span>
          {toast.undo && (
            <Button icon="undo" onClick={undo}>
              Undo
            </Button>
          )}
          <IconButton icon="cross" label="Dismiss" onClick={() => current.set(undefined)} />
        </div>
      )}
    </div>
  );
}
