import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { formatBytes, HowdahError, KIB, messageOf, type ErrorCode } from '#base';
import type { Commands, Fault, Queries } from '#web';
import type { GatewayContext } from '../context.ts';
import { forgetCredential, type HttpContext } from '../http/callers.ts';
import { COMMANDS, QUERIES, type Call } from './calls.ts';
import { Params } from './params.ts';

const MAX_FORM_BYTES = 128 * KIB;

/** Any other expected fault is a 400. */
const STATUSES: Partial<Record<ErrorCode, ContentfulStatusCode>> = {
  UNAUTHENTICATED: 401,
  PERMISSION_DENIED: 403,
  NOT_FOUND: 404,
  ALREADY_EXISTS: 409,
  INTERNAL: 500,
  UNAVAILABLE: 503,
  TIMED_OUT: 504,
};

/** Answers `/api/NAME`. */
export async function answer(http: HttpContext, gateway: GatewayContext): Promise<Response> {
  try {
    return http.json(await dispatch({ http, gateway }));
  } catch (error) {
    const code = error instanceof HowdahError ? error.code : 'INTERNAL';
    if (code === 'INTERNAL') gateway.log.error({ err: error, path: http.req.path }, 'a call of the web UI failed');
    // A token that has expired, or is another cluster's, must not keep out a visitor who needs none.
    if (code === 'UNAUTHENTICATED' && http.req.header('Cookie')) forgetCredential(http);
    return http.json({ code, message: messageOf(error) } satisfies Fault, STATUSES[code] ?? 400);
  }
}

async function dispatch(call: Call): Promise<unknown> {
  const { req } = call.http;
  const name = req.param('name')!;
  if (req.method === 'GET' && Object.hasOwn(QUERIES, name)) {
    return QUERIES[name as keyof Queries](call, new Params<never>(new URL(req.url).searchParams));
  }
  if (req.method === 'POST' && Object.hasOwn(COMMANDS, name)) {
    if (req.header('Transfer-Encoding') || Number(req.header('Content-Length')) > MAX_FORM_BYTES) {
      throw new HowdahError('LIMIT_EXCEEDED', `A form must state its length, at most ${formatBytes(MAX_FORM_BYTES)}.`);
    }
    return COMMANDS[name as keyof Commands](call, new Params<never>(new URLSearchParams(await req.text())));
  }
  throw new HowdahError('NOT_FOUND', `There is no call ${req.method} /api/${name}.`);
}
