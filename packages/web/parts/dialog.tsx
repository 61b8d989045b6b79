import type { SubmitEventHandler, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { address } from '../data/navigation.ts';
import { messageOf, noteChange } from '../data/requests.ts';
import { Store, useStore } from '../data/store.ts';
import { Button, Prose, type Parent } from './basics.tsx';

const current = new Store<VNode | undefined>(undefined);

export const openDialog = (dialog: VNode): void => current.set(dialog);

export function DialogSlot(): VNode {
  // It belongs to the page that the Back button has just left.
  useLayoutEffect(() => address.subscribe(() => current.set(undefined)), []);
  return <>{useStore(current)}</>;
}

/** Reads a field of a submitted form. One that is absent, as an unticked box is, reads as empty. */
export type Fields = (name: string) => string;

/** For a form that acts once at a time, and stays with the reason if that fails. */
export function useSubmission(act: (field: Fields) => Promise<unknown>): {
  onSubmit: SubmitEventHandler<HTMLFormElement>;
  isBusy: boolean;
  complaint: VNode | undefined;
} {
  const [state, setState] = useState<{ isBusy: boolean; error?: string }>({ isBusy: false });
  return {
    isBusy: state.isBusy,
    complaint:
      state.error === undefined ? undefined : (
        <p class="complaint" role="alert">
          <Prose text={state.error} />
        </p>
      ),
    onSubmit(event) {
      event.preventDefault();
      if (state.isBusy) return;
      const form = new FormData(event.currentTarget);
      setState({ isBusy: true });
      act((name) => (form.get(name) as string | null) ?? '').then(
        () => setState({ isBusy: false }),
        (error: unknown) => setState({ isBusy: false, error: messageOf(error) }),
      );
    },
  };
}

interface DialogProps extends Parent {
  title: string;
  /** The label of the button that goes ahead. */
  action: string;
  isDangerous?: boolean;
  act(field: Fields): Promise<unknown>;
}

export function Dialog(props: DialogProps): VNode {
  const element = useRef<HTMLDialogElement>(null);
  const close = (): void => element.current?.close();
  const { onSubmit, isBusy, complaint } = useSubmission((field) => props.act(field).finally(noteChange).then(close));
  useLayoutEffect(() => {
    element.current!.showModal();
    element.current!.querySelector<HTMLInputElement>('input[type=text]:focus')?.select();
  }, []);
  return (
    <dialog ref={element} aria-labelledby="dialog-title" onClose={() => current.set(undefined)}>
      <form onSubmit={onSubmit}>
        <h2 id="dialog-title">{props.title}</h2>
        {props.children}
        {complaint}
        <div class="actions">
          <Button onClick={close}>Cancel</Button>
          <button class={`button ${props.isDangerous ? 'danger' : 'primary'}`} aria-busy={isBusy}>
            {props.action}
          </button>
        </div>
      </form>
    </dialog>
  );
}

export function Field({ label, name, initial }: { label: string; name: string; initial?: string }): VNode {
  return (
    <label class="field">
      {label}
      <input type="text" name={name} defaultValue={initial} required autocomplete="off" spellcheck={false} />
    </label>
  );
}
