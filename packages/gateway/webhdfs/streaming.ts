import type { OutgoingHttpHeaders } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { HttpContext } from '../http/callers.ts';

export const JSON_HEADERS = { 'Content-Type': 'application/json' };

/**
 * Sends `body` as fast as the client takes it. A fault before the first piece is answered as any other. After that,
 * the connection is cut, so that no client can take a part for the whole.
 */
export async function stream(
  { env: { outgoing } }: HttpContext,
  status: number,
  headers: OutgoingHttpHeaders,
  body: AsyncGenerator<Buffer | string>,
): Promise<Response> {
  const first = await body.next();
  outgoing.writeHead(status, headers);
  if (!first.done) outgoing.write(first.value);
  // If the client leaves before it has taken the first piece, the pipeline never touches the body.
  await pipeline(body, outgoing).finally(() => body.return(undefined));
  return RESPONSE_ALREADY_SENT;
}
