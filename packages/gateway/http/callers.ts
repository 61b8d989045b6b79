import type { HttpBindings } from '@hono/node-server';
import type { Context, MiddlewareHandler } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import type { Admission } from '../admission.ts';
import type { Session } from '../sessions.ts';

const COOKIE = 'howdah-credential';

/** Routes are written as `new Hono<HttpEnv>()`. */
export interface HttpEnv {
  Bindings: HttpBindings;
  Variables: {
    /** The cluster as this request's caller sees it. Fails with `UNAUTHENTICATED` if there is no telling who that is. */
    session: () => Promise<Session>;
  };
}

export type HttpContext = Context<HttpEnv>;

export function identifyCallers(admission: Admission): MiddlewareHandler<HttpEnv> {
  return (c, next) => {
    c.set('session', () => {
      const query = queryOf(c);
      const bearer = /^Bearer +(\S+)$/i.exec(c.req.header('Authorization') ?? '')?.[1];
      return admission.admit(c.env.incoming.socket, {
        user: query.get('doas') ?? query.get('user.name') ?? undefined,
        credential: query.get('delegation') ?? bearer ?? getCookie(c, COOKIE),
      });
    });
    return next();
  };
}

/** Has the browser send `credential` from now on, where no script can read it. */
export function rememberCredential(c: HttpContext, credential: string): void {
  const secure = c.req.url.startsWith('https:');
  setCookie(c, COOKIE, credential, { httpOnly: true, sameSite: 'Strict', secure, path: '/' });
}

export function forgetCredential(c: HttpContext): void {
  deleteCookie(c, COOKIE, { path: '/' });
}

/** The query as Hadoop reads it: with names in any case, and an empty value as none. */
export function queryOf(c: HttpContext): URLSearchParams {
  const given = [...new URL(c.req.url).searchParams].filter(([, value]) => value !== '');
  return new URLSearchParams(given.map(([name, value]): [string, string] => [name.toLowerCase(), value]));
}
