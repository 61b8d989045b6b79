import { once } from 'node:events';
import { request, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { buffer } from 'node:stream/consumers';

export interface Sending {
  body?: string | Buffer;
  headers?: OutgoingHttpHeaders;
}

/** One request, with exactly the headers given, which `fetch` would not allow. */
export async function send(method: string, url: string, { body, headers }: Sending = {}) {
  const sending = request(url, { method, headers, agent: false }).end(body);
  const [response] = (await once(sending, 'response')) as [IncomingMessage];
  const bytes = await buffer(response);
  const isJson = response.headers['content-type']?.startsWith('application/json') && bytes.length > 0;
  return {
    status: response.statusCode!,
    headers: response.headers,
    bytes,
    text: bytes.toString(),
    json: isJson ? JSON.parse(bytes.toString()) : undefined,
  };
}

/** Makes a call such as `PUT /a?op=CREATE` as stock clients do: the body goes only to where a redirect points. */
export async function webHdfs(server: string, call: string, { body, headers }: Sending = {}) {
  const [method, target] = call.split(' ') as [string, string];
  const first = await send(method, `${server}/webhdfs/v1${target}`, { headers });
  return first.status === 307 ? send(method, first.headers.location!, { body, headers }) : first;
}
