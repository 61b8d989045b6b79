import { pageAt } from '../index.ts';
import { Store, useStore } from './store.ts';

export const address = new Store(new URL(location.href));

export function navigate(href: string, { replace = false } = {}): void {
  history[replace ? 'replaceState' : 'pushState'](null, '', href);
  const isAnotherPage = location.pathname !== address.value.pathname;
  address.set(new URL(location.href));
  if (isAnotherPage) scrollTo(0, 0);
}

/** The present address with these parameters changed. An empty value removes one. */
export function withQuery(changes: Record<string, string>): string {
  const url = new URL(address.value);
  for (const [name, value] of Object.entries(changes)) {
    if (value === '') url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  return url.pathname + url.search;
}

/** A view keeps its state in the URL, so that it can be shared and returned to. */
export function useQuery(name: string): string {
  return useStore(address).searchParams.get(name) ?? '';
}

/** Makes plain links to the UI's own pages work without a reload. */
export function followLinks(): void {
  addEventListener('popstate', () => address.set(new URL(location.href)));
  addEventListener('click', (event) => {
    const link = event.target instanceof Element ? event.target.closest('a') : null;
    const wantsAnotherWindow = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (!link || wantsAnotherWindow || link.origin !== location.origin || link.hash || !pageAt(link.pathname)) return;
    event.preventDefault();
    navigate(link.href, { replace: link.href === location.href });
  });
}
