import { posix } from 'node:path';
import { pathError } from '#base';
import { WEBHDFS_PREFIX, type DfsStatus } from '#client';
import type { HttpContext } from '../http/callers.ts';
import type { Session } from '../sessions.ts';
import { illegalArgument, type Parameters } from './parameters.ts';

/** One request, from a known caller. */
export interface Call extends Session {
  http: HttpContext;
  /** Absolute and normalised. */
  path: string;
  parameters: Parameters;
}

/** What it returns is sent as JSON, unless it is a `Response`, or nothing. */
export type Operation = (call: Call) => Promise<object | void>;

/** By HTTP method and `op`, as in `PUT MKDIRS`. */
export type Operations = Record<`${'GET' | 'PUT' | 'POST' | 'DELETE'} ${Uppercase<string>}`, Operation>;

export function pathOf(url: string): string {
  const encoded = new URL(url).pathname.slice(WEBHDFS_PREFIX.length);
  try {
    return posix.resolve('/', decodeURIComponent(encoded));
  } catch {
    throw illegalArgument(`The path ${encoded} is not percent-encoded UTF-8. Write a percent sign as %25.`);
  }
}

export async function statusOf({ dfs, path }: Call): Promise<DfsStatus> {
  const status = await dfs.stat(path);
  if (!status) throw pathError('NOT_FOUND', path);
  return status;
}

/**
 * On Hadoop the NameNode sends a transfer on to a DataNode, and clients count on that. We send it back to ourselves,
 * under the name that the client used, with `data=true` as HttpFS has it. The address keeps no state, so it can be reused.
 */
export function isFirstHop({ parameters }: Call): boolean {
  return parameters.flag('data') !== true;
}

export function redirect({ http, parameters }: Call): Response {
  const url = new URL(http.req.url);
  const kept = url.search.split(/^\?|&/).filter((pair) => pair !== '' && !/^(data|noredirect)=/i.test(pair));
  url.search = [...kept, 'data=true'].join('&');
  return parameters.flag('noredirect') ? http.json({ Location: url.href }) : http.redirect(url.href, 307);
}
