import type { HttpBindings } from '@hono/node-server';
import type { Context, MiddlewareHandler } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import type { Admission } from '../admission.ts';
import type { Session } from '../sessions.ts';

/** Routes are written as `new Hono<HttpEnv>()`. */
export interface HttpEnv {
  Bindings: HttpBindings;
  Variables: {
    /** The cluster as this request's caller sees it. Fails with `UNAUTHENTICATED` if there is no telling who that is. */
    session: () => Promise<Session>;
    cookieName: string;
  };
}

export type HttpContext = Context<HttpEnv>;

export function identifyCallers(admission: Admission, clusterId: string): MiddlewareHandler<HttpEnv> {
  return (c, next) => {
    // A browser sends a host's cookies to all its ports, and so to every cluster on it.
    c.set('cookieName', `howdah-${clusterId}`);
    c.set('session', () => admit(admission, c));
    return next();
  };
}

async function admit(admission: Admission, c: HttpContext): Promise<Session> {
  const query = queryOf(c);
  const user = query.get('doas') ?? query.get('user.name') ?? undefined;
  const showing = (credential?: string): Promise<Session> =>
    admission.admit(c.env.incoming.socket, { user, credential });
  const stated = query.get('delegation') ?? /^Bearer +(\S+)$/i.exec(c.req.header('Authorization') ?? '')?.[1];
  const remembered = getCookie(c, c.var.cookieName);
  if (stated !== undefined || remembered === undefined) return showing(stated);
  // An old cookie must not lock out someone who needs none. Anyone else is told what is wrong with it.
  return showing(remembered).catch((fault: unknown) => showing().catch(() => Promise.reject(fault)));
}

/** Has the browser send `credential` from now on, where no script can read it. */
export function rememberCredential(c: HttpContext, credential: string): void {
  const secure = c.req.url.startsWith('https:');
  setCookie(c, c.var.cookieName, credential, { httpOnly: true, sameSite: 'Strict', secure, path: '/' });
}

export function forgetCredential(c: HttpContext): void {
  deleteCookie(c, c.var.cookieName, { path: '/' });
}

/** The query as Hadoop reads it: with names in any case, and an empty value as none. */
export function queryOf(c: HttpContext): URLSearchParams {
  const given = [...new URL(c.req.url).searchParams].filter(([, value]) => value !== '');
  return new URLSearchParams(given.map(([name, value]): [string, string] => [name.toLowerCase(), value]));
}
