import type { Commands, Fault, Queries } from '../index.ts';
import { Store } from './store.ts';

/** Longer than the gateway waits for a daemon, so that the gateway's better message comes first. */
const QUERY_TIMEOUT_MS = 20_000;

export class RequestError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** When the gateway stopped answering, for as long as it has not answered again. */
export const lostSinceMs = new Store<number | undefined>(undefined);
export const needsSignIn = new Store(false);
/** Rises with each change that this page makes, so that whatever is on show is fetched again. */
export const changes = new Store(0);

export const noteChange = (): void => changes.set(changes.value + 1);
export const unreachable = (): RequestError => new RequestError('UNREACHABLE', 'The cluster does not answer.');
export const hasCode = (error: unknown, code: string): boolean => error instanceof RequestError && error.code === code;
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function ask<Name extends keyof Queries>(
  name: Name,
  params: Queries[Name]['params'],
): Promise<Queries[Name]['reply']> {
  return call(`/api/${name}?${new URLSearchParams(params).toString()}`, {
    signal: AbortSignal.timeout(QUERY_TIMEOUT_MS),
  });
}

export function command<Name extends keyof Commands>(
  name: Name,
  params: Commands[Name]['params'],
): Promise<Commands[Name]['reply']> {
  return call(`/api/${name}`, { method: 'POST', body: new URLSearchParams(params) });
}

async function call<Reply>(url: string, init: RequestInit): Promise<Reply> {
  let response: Response;
  let body: unknown;
  try {
    response = await fetch(url, init);
    body = await response.json();
  } catch {
    lostSinceMs.set(lostSinceMs.value ?? Date.now());
    throw unreachable();
  }
  lostSinceMs.set(undefined);
  if (response.ok) return body as Reply;
  const { code, message } = body as Fault;
  if (code === 'UNAUTHENTICATED') needsSignIn.set(true);
  throw new RequestError(code, message);
}
