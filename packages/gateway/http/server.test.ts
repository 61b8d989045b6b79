import { once } from 'node:events';
import type { RequestListener } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { deferred, KIB, MIB } from '#base';
import { boundedServer, HTTP_LIMITS } from './server.ts';

const SHORT_MS = 200;
const upload = (length: number) =>
  `PUT / HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Length: ${length}\r\n\r\n`;

async function serve(limits: Partial<typeof HTTP_LIMITS>, respond: RequestListener = (_, response) => response.end()) {
  const server = boundedServer(respond, { ...HTTP_LIMITS, ...limits });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return () => connect((server.address() as AddressInfo).port, '127.0.0.1').on('error', () => undefined);
}

test('headers that never end are cut off', async () => {
  const socket = (await serve({ headersMs: SHORT_MS }))();
  socket.write('GET / HTTP/1.1\r\n');
  expect(await text(socket)).toMatch(/^HTTP\/1.1 408/);
});

test('headers over the limit are refused', async () => {
  const socket = (await serve({ headerBytes: KIB }))();
  socket.write(`GET /${'a'.repeat(2 * KIB)} HTTP/1.1\r\nHost: a\r\n\r\n`);
  expect(await text(socket)).toMatch(/^HTTP\/1.1 431/);
});

test('a connection over the limit is closed', async () => {
  const dial = await serve({ connections: 1 });
  await once(dial(), 'connect');
  expect(await text(dial())).toBe('');
});

test('a body that stalls fails in its route', async () => {
  const body = deferred<string>();
  const dial = await serve({ stallMs: SHORT_MS }, (request) => void text(request).then(body.resolve, body.reject));
  dial().write(`${upload(10)}12345`);
  await expect(body.promise).rejects.toThrow('aborted');
});

test('a client that takes nothing of its answer is cut off', async () => {
  const closed = deferred<boolean>();
  const dial = await serve({ stallMs: SHORT_MS }, (_, response) => {
    response.on('close', () => closed.resolve(response.writableEnded)).write(Buffer.alloc(32 * MIB));
  });
  dial().write(upload(0));
  expect(await closed.promise).toBe(false);
});

test('neither a long upload nor a slow route is cut off', async () => {
  const slowUpload = (await serve({ headersMs: 5 * SHORT_MS }, (request, response) => request.pipe(response)))();
  const slowRoute = (
    await serve({ stallMs: 5 * SHORT_MS }, (_, response) => response.on('timeout', () => response.end('late')))
  )();
  slowRoute.write(upload(0));
  slowUpload.write(upload(1));
  await sleep(10 * SHORT_MS);
  slowUpload.write('!');
  expect(await text(slowUpload)).toMatch(/^HTTP\/1.1 200.*!/s);
  expect(await text(slowRoute)).toMatch(/late$/);
});

test('unescaped letters are taken in the URL of any request, and left alone in a body', async () => {
  const dial = await serve({}, (request, response) => {
    if (request.headers.expect) response.writeContinue();
    void text(request).then((body) => response.end(request.url + body));
  });
  const socket = dial();
  const exchange = async (sent: string) => {
    socket.write(sent);
    return String(await once(socket, 'data'));
  };
  const headers = 'HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n';
  expect(await exchange(`PUT /é ${headers}\r\né`)).toMatch(/\/%c3%a9é$/);
  expect(await exchange(`PUT /ü ${headers}Expect: 100-continue\r\n\r\n`)).toContain('100 Continue');
  expect(await exchange('ü')).toMatch(/\/%c3%bcü$/);
});
