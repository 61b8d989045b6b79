import { useLoaded, type Live } from '../data/live.ts';
import { ask } from '../data/requests.ts';
import type { Entry, Listing } from '../index.ts';

export const MAX_ENTRIES = 250_000;
/** A larger directory is not watched, but only fetched again after a change that this page makes. */
const WATCHED_ENTRIES = 5000;

/** A directory's entries, with folders first. A large one shows while it loads. */
export function useListing(path: string): Live<Listing> {
  return useLoaded<Listing>(
    path,
    async (show, unwanted) => {
      let all: Entry[] = [];
      for (;;) {
        const { entries, remaining } = await ask('listing', { path, after: all.at(-1)?.name ?? '' });
        all = all.concat(entries);
        const listing = { entries: all.toSorted((a, b) => Number(b.isDirectory) - Number(a.isDirectory)), remaining };
        if (remaining === 0 || all.length >= MAX_ENTRIES || unwanted.aborted) return listing;
        show(listing);
      }
    },
    ({ entries }) => (entries.length <= WATCHED_ENTRIES ? 2000 : undefined),
  );
}
