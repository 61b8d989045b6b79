import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono } from 'hono';
import { hasCode, HowdahError, messageOf } from '#base';
import { WEBHDFS_PREFIX, type WebHdfsException } from '#client';
import type { GatewayContext } from '../context.ts';
import { queryOf, type HttpContext, type HttpEnv } from '../http/callers.ts';
import { asJavaException, JavaException } from '../java-exceptions.ts';
import { blockOperations } from './blocks.ts';
import { pathOf, type Operation } from './call.ts';
import { changeOperations } from './changes.ts';
import { listingOperations } from './listings.ts';
import { invalidParameter, Parameters } from './parameters.ts';
import { queryOperations } from './queries.ts';
import { transferOperations } from './transfers.ts';
import { xattrOperations } from './xattrs.ts';

/** Hadoop's operations that we lack, by a part of their names. */
const ABSENT_FEATURES = {
  snapshots: /SNAPSHOT/,
  ACLs: /ACL$|ACLENTRIES$/,
  'erasure coding': /EC(POLICY|POLICIES|CODECS)$/,
  'symbolic links': /SYMLINK$|LINKTARGET$/,
  'storage types': /STORAGE(POLICY|TYPE)$/,
  'delegation tokens': /DELEGATIONTOKEN$/,
};

export function webHdfsRoutes({ log }: GatewayContext): Hono<HttpEnv> {
  const operations = new Map<string, Operation>(
    [
      listingOperations,
      transferOperations(),
      changeOperations,
      xattrOperations,
      blockOperations,
      queryOperations,
    ].flatMap((group) => Object.entries(group)),
  );

  async function perform(http: HttpContext): Promise<Response> {
    const parameters = new Parameters(queryOf(http));
    const name = `${http.env.incoming.method} ${parameters.text('op')?.toUpperCase() ?? ''}`;
    const operation = operations.get(name) ?? refuse(name);
    const answer = await operation({ ...(await http.var.session()), http, path: pathOf(http.req.url), parameters });
    if (answer instanceof Response) return answer;
    return answer ? http.json(answer) : http.body(null, 200, { 'Content-Length': '0' });
  }

  function refuse(name: string): never {
    const [method, op = ''] = name.split(' ');
    const other = [...operations.keys()].find((known) => known.endsWith(` ${op}`));
    const feature = Object.entries(ABSENT_FEATURES).find(([, pattern]) => pattern.test(op));
    if (feature && !other) throw new HowdahError('UNSUPPORTED', `${op} is not supported: Howdah has no ${feature[0]}.`);
    const reason = op ? `${op} is not a valid ${method} operation` : 'Name an operation, as in ?op=LISTSTATUS';
    throw invalidParameter('op', `${reason}.${other ? ` Send it with ${other.split(' ')[0]}.` : ''}`);
  }

  function report(error: unknown, http: HttpContext): Response {
    const { outgoing } = http.env;
    // The path only, since the query may hold a credential.
    const where = { path: http.req.path };
    if (outgoing.headersSent || outgoing.destroyed) {
      if (error instanceof HowdahError) log.warn(where, `A WebHDFS transfer broke off. ${messageOf(error)}`);
      return RESPONSE_ALREADY_SENT;
    }
    const { className, message } = asJavaException(error);
    const status = statusOf(error, className);
    if (status === 500) log.error({ ...where, err: error }, 'A WebHDFS request failed.');
    if (status === 401) http.header('WWW-Authenticate', 'Bearer');
    const exception: WebHdfsException = { exception: className.split('.').at(-1)!, javaClassName: className, message };
    return http.json({ RemoteException: exception }, status);
  }

  return new Hono<HttpEnv>().all(`${WEBHDFS_PREFIX}/*`, (http) => perform(http).catch((error) => report(error, http)));
}

function statusOf(error: unknown, className: string): 400 | 401 | 403 | 404 | 500 {
  if (!(error instanceof HowdahError || error instanceof JavaException) || hasCode(error, 'INTERNAL')) return 500;
  if (hasCode(error, 'UNAUTHENTICATED')) return 401;
  if (className.endsWith('FileNotFoundException')) return 404;
  return /(IllegalArgument|UnsupportedOperation)Exception$/.test(className) ? 400 : 403;
}
