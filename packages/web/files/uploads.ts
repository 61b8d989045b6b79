import pLimit from 'p-limit';
import { childOf } from '../data/paths.ts';
import { ask, messageOf, noteChange } from '../data/requests.ts';
import { Store } from '../data/store.ts';
import { create, makeDirectory, remove, rename } from '../data/webhdfs.ts';

/** A browser opens six connections to a host, and the page needs some for itself. */
const inTurn = pLimit(3);

/** A file that the user chose, and its path within what they dropped. One without content is an empty folder. */
export interface Picked {
  relativePath: string;
  content?: File;
}

export class Upload {
  state: 'waiting' | 'sending' | 'done' | 'exists' | 'failed' | 'cancelled' = 'waiting';
  sentBytes = 0;
  error = '';
  private readonly cancellation = new AbortController();

  constructor(
    readonly path: string,
    private readonly content: File | undefined,
  ) {}

  get bytes(): number {
    return this.content?.size ?? 0;
  }

  get isUnderWay(): boolean {
    return this.state === 'waiting' || this.state === 'sending';
  }

  /** It never fails: the outcome is in `state`. */
  async start({ replace = false } = {}): Promise<void> {
    this.state = 'waiting';
    showProgress();
    try {
      this.state = await inTurn(() => this.send(replace));
    } catch (error) {
      this.state = this.cancellation.signal.aborted ? 'cancelled' : 'failed';
      this.error = messageOf(error);
    }
    showProgress();
    if (!uploads.value.some(({ isUnderWay }) => isUnderWay)) noteChange();
  }

  cancel(): void {
    this.cancellation.abort();
  }

  /** As with `fs -put`, the file appears whole or not at all, and one that it replaces stays until then. */
  private async send(replace: boolean): Promise<'done' | 'exists'> {
    const { path, content } = this;
    const { signal } = this.cancellation;
    signal.throwIfAborted();
    this.state = 'sending';
    if (!content) return makeDirectory(path).then(() => 'done');
    if (!replace && (await ask('entry', { path }))) return 'exists';
    const unfinished = `${path}._COPYING_${crypto.getRandomValues(new Uint32Array(1))[0]}`;
    const onProgress = (sentBytes: number): void => {
      this.sentBytes = sentBytes;
      showProgress();
    };
    try {
      await create(unfinished, { content, signal, onProgress });
      await rename(unfinished, path, { replace });
      return 'done';
    } catch (error) {
      await remove(unfinished).catch(() => undefined);
      throw error;
    }
  }
}

export const uploads = new Store<readonly Upload[]>([]);

let isDrawDue = false;

/** At most once a frame, however many uploads have news. */
function showProgress(): void {
  if (isDrawDue) return;
  isDrawDue = true;
  requestAnimationFrame(() => {
    isDrawDue = false;
    uploads.set([...uploads.value]);
  });
}

/** Resolves when each has ended, one way or another. */
export async function upload(directory: string, picks: readonly Picked[]): Promise<Upload[]> {
  const added = picks.map(({ relativePath, content }) => new Upload(childOf(directory, relativePath), content));
  const isIdle = !uploads.value.some(({ isUnderWay }) => isUnderWay);
  uploads.set([...uploads.value.filter(({ state }) => !isIdle || state === 'exists'), ...added]);
  await Promise.all(added.map((each) => each.start()));
  return added;
}
