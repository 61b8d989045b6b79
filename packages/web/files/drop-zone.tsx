import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { counted } from '../index.ts';
import { Button, type Parent } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { attempt } from '../parts/toast.tsx';
import type { Picked } from './uploads.ts';

const MAX_DROPPED_FILES = 10_000;

const pickOf = (content: File): Picked => ({ relativePath: content.name, content });

/** While it is on the page, the whole window takes dropped files and folders. */
export function DropZone({ onDrop, children }: Parent & { onDrop: (picks: Picked[]) => void }): VNode {
  const [isOver, setOver] = useState(false);
  const latest = useRef(onDrop);
  latest.current = onDrop;
  useEffect(() => {
    const gone = new AbortController();
    const on = (type: 'dragover' | 'dragleave' | 'drop', handle: (event: DragEvent) => void): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        handle(event);
      };
      addEventListener(type, listener, { signal: gone.signal });
    };
    on('dragover', () => setOver(true));
    on('dragleave', ({ relatedTarget }) => setOver(relatedTarget !== null));
    on('drop', ({ dataTransfer }) => {
      setOver(false);
      attempt(picksIn(dataTransfer!).then(latest.current));
    });
    return () => gone.abort();
  }, []);
  return (
    <>
      {children}
      {isOver && (
        <div class="drop-veil">
          <Icon name="upload" />
          Drop to upload
        </div>
      )}
    </>
  );
}

export function UploadButton(
  props: Parent & { kind?: 'primary'; multiple?: boolean; onPick: (picks: Picked[]) => void },
): VNode {
  const input = useRef<HTMLInputElement>(null);
  const take = (): void => {
    props.onPick(Array.from(input.current!.files!, pickOf));
    // Or the same file could not be chosen twice.
    input.current!.value = '';
  };
  return (
    <>
      <input ref={input} type="file" hidden multiple={props.multiple} onChange={take} />
      <Button icon="upload" kind={props.kind} onClick={() => input.current!.click()}>
        {props.children}
      </Button>
    </>
  );
}

async function picksIn({ items }: DataTransfer): Promise<Picked[]> {
  // The items are gone once the event is over, so nothing may be awaited before this.
  const dropped = Array.from(items, (item) => item.webkitGetAsEntry() ?? item.getAsFile());
  const picks: Picked[] = [];
  for (const top of dropped.filter((each) => each !== null)) {
    for await (const pick of top instanceof File ? [pickOf(top)] : picksUnder(top)) {
      if (picks.push(pick) <= MAX_DROPPED_FILES) continue;
      throw new Error(`At most ${counted(MAX_DROPPED_FILES, 'file')} can be dropped at once. Use howdah fs -put.`);
    }
  }
  return picks;
}

async function* picksUnder(entry: FileSystemEntry): AsyncGenerator<Picked> {
  const relativePath = entry.fullPath.slice(1);
  if (entry.isFile) {
    const content = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    yield { relativePath, content };
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const readSome = (): Promise<FileSystemEntry[]> =>
    new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  let children = await readSome();
  if (children.length === 0) yield { relativePath };
  for (; children.length > 0; children = await readSome()) for (const child of children) yield* picksUnder(child);
}
