import { useEffect, useState } from 'preact/hooks';
import type { Queries } from '../index.ts';
import { ask, changes, hasCode } from './requests.ts';

const RETRY_MS = 1500;
/** An answer that took long is asked for less often: the pause is at least this many times as long. */
const PAUSE_FACTOR = 4;

export interface Live<T> {
  /** It stays through an outage. */
  value?: T;
  error?: Error;
}

export const isOutage = (error: unknown): boolean =>
  ['UNREACHABLE', 'UNAVAILABLE', 'TIMED_OUT'].some((code) => hasCode(error, code));

/** How long to wait before asking again, or `undefined` not to. */
type Pace<T> = (value: T) => number | undefined;

/** What a query answers, kept fresh while the tab is in view. */
export function useLive<Name extends keyof Queries>(
  name: Name,
  params: Queries[Name]['params'],
  pace?: Pace<Queries[Name]['reply']>,
): Live<Queries[Name]['reply']> {
  return useLoaded(JSON.stringify([name, params]), () => ask(name, params), pace);
}

/** `load` may show what it has so far, and should stop once `signal` says that nobody wants the rest. */
export function useLoaded<T>(
  key: string,
  load: (show: (partial: T) => void, signal: AbortSignal) => Promise<T>,
  pace?: Pace<T>,
): Live<T> {
  const [state, setState] = useState<Live<T> & { key: string }>({ key });
  useEffect(() => {
    const unwanted = new AbortController();
    let timer: number | undefined;
    let latest: T | undefined;
    let isLoading = false;
    let isStale = false;

    async function refresh(): Promise<void> {
      clearTimeout(timer);
      isStale = isLoading || document.hidden;
      if (isStale) return;
      isLoading = true;
      const startedMs = performance.now();
      const show = (shown: Live<T>): void => {
        if (!unwanted.signal.aborted) setState({ key, ...shown });
      };
      let pauseMs: number | undefined;
      try {
        latest = await load((value) => latest === undefined && show({ value }), unwanted.signal);
        show({ value: latest });
        pauseMs = pace?.(latest);
        pauseMs &&= Math.max(pauseMs, PAUSE_FACTOR * (performance.now() - startedMs));
      } catch (error) {
        show({ value: isOutage(error) ? latest : undefined, error: error as Error });
        pauseMs = isOutage(error) ? RETRY_MS : undefined;
      }
      isLoading = false;
      if (unwanted.signal.aborted) return;
      if (isStale || pauseMs !== undefined) timer = setTimeout(() => void refresh(), isStale ? 0 : pauseMs);
    }

    const unsubscribe = changes.subscribe(() => void refresh());
    document.addEventListener('visibilitychange', () => void (isStale && refresh()), { signal: unwanted.signal });
    void refresh();
    return () => {
      unwanted.abort();
      unsubscribe();
      clearTimeout(timer);
    };
  }, [key]);
  return state.key === key ? state : {};
}
