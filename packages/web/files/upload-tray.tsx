import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { formatBytes } from '#base';
import { nameOf } from '../data/paths.ts';
import { useStore } from '../data/store.ts';
import { counted, formatNumber } from '../index.ts';
import { Bar, Button, IconButton, Name } from '../parts/basics.tsx';
import { uploads, type Upload } from './uploads.ts';

const ROWS_SHOWN = 50;
const SUCCESS_SHOWN_MS = 4000;
/** What needs the user comes first. */
const ORDER: Upload['state'][] = ['failed', 'exists', 'sending', 'waiting', 'cancelled', 'done'];

export function UploadTray(): VNode | null {
  const all = useStore(uploads);
  const inState = (state: Upload['state']): Upload[] => all.filter((each) => each.state === state);
  const isBusy = all.some(({ isUnderWay }) => isUnderWay);
  const done = inState('done').length;
  const existing = inState('exists');
  const hasSucceeded = all.length > 0 && done === all.length;

  useEffect(() => {
    if (!isBusy) return undefined;
    const askBeforeLeaving = (event: Event): void => event.preventDefault();
    addEventListener('beforeunload', askBeforeLeaving);
    return () => removeEventListener('beforeunload', askBeforeLeaving);
  }, [isBusy]);
  useEffect(() => {
    const timer = hasSucceeded ? setTimeout(() => uploads.set([]), SUCCESS_SHOWN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [hasSucceeded, all]);

  if (all.length === 0) return null;
  return (
    <section class="card tray" aria-label="Uploads">
      <header>
        <h2 aria-live="polite">
          {isBusy ? 'Uploading:' : 'Uploaded'} {formatNumber(done)} of {counted(all.length, 'file')}
        </h2>
        {isBusy ? (
          <Button onClick={() => all.forEach((each) => each.cancel())}>Cancel</Button>
        ) : (
          <IconButton icon="cross" label="Close" onClick={() => uploads.set([])} />
        )}
      </header>
      <ul>
        {ORDER.flatMap(inState)
          .slice(0, ROWS_SHOWN)
          .map((each) => (
            <Row key={each} upload={each} />
          ))}
      </ul>
      {existing.length > 0 && (
        <footer>
          <span>{counted(existing.length, 'file is', 'files are')} there already.</span>
          <Button kind="danger" onClick={() => existing.forEach((each) => void each.start({ replace: true }))}>
            Replace
          </Button>
        </footer>
      )}
    </section>
  );
}

function Row({ upload: { path, state, sentBytes, bytes, error } }: { upload: Upload }): VNode {
  const words = {
    waiting: 'Waiting',
    sending: `${formatBytes(sentBytes)} of ${formatBytes(bytes)}`,
    done: formatBytes(bytes),
    exists: 'Exists',
    failed: 'Failed',
    cancelled: 'Cancelled',
  };
  return (
    <li>
      <Name of={nameOf(path)} />
      <span class="muted">{words[state]}</span>
      {state === 'sending' && <Bar fraction={sentBytes / bytes} label="Sent" />}
      {state === 'failed' && <p class="complaint">{error}</p>}
    </li>
  );
}
