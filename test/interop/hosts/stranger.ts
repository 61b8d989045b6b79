// Tries every protocol on each `host:port` that it is given, with no credential and with one of its own making.
// It prints, for each, the distinct outcomes of each way.
import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { connect as connectTls } from 'node:tls';
import * as grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { installedPath } from '#base';
import { Authority } from '#rpc';
import { call, greeting, replyTo } from '../../support/hdfs-wire.ts';

const [owner, ...addresses] = process.argv.slice(2);
const forged = new Authority(randomBytes(32), owner).issue({ kind: 'user', user: owner });
const protos = loadSync(
  readdirSync(installedPath('proto')).filter((name) => name.endsWith('.proto')),
  { includeDirs: [installedPath('proto')] },
);
const paths = Object.values(protos).flatMap((entry) => Object.values(entry).flatMap((method) => method?.path ?? []));
const same = (bytes) => bytes;

async function overGrpc(address, isTls) {
  const credentials = isTls
    ? grpc.credentials.createSsl(null, null, null, { rejectUnauthorized: false })
    : grpc.credentials.createInsecure();
  const client = new grpc.Client(address, credentials, { 'grpc.ssl_target_name_override': 'any.invalid' });
  const attempt = (path, headers) =>
    new Promise((resolve) => {
      const metadata = grpc.Metadata.fromHttp2Headers(headers);
      const stream = client.makeServerStreamRequest(path, same, same, Buffer.alloc(0), metadata, {
        deadline: Date.now() + 30_000,
      });
      stream.on('data', () => resolve('ANSWERED')).on('error', ({ code }) => resolve(grpc.status[code]));
      stream.on('status', ({ code }) => resolve(grpc.status[code]));
    });
  const outcomes = await Promise.all(
    paths.flatMap((path) => [attempt(path, {}), attempt(path, { 'howdah-credential': forged })]),
  );
  client.close();
  return outcomes;
}

function exchange(address, isTls, bytes): Promise<Buffer> {
  const [host, port] = address.split(':');
  const socket = isTls ? connectTls({ host, port, rejectUnauthorized: false }) : connect({ host, port });
  const chunks = [];
  socket.setTimeout(30_000, () => socket.destroy()).write(bytes);
  socket.on('data', (chunk) => chunks.push(chunk) && socket.end()).on('error', () => undefined);
  return new Promise((resolve) => socket.on('close', () => resolve(Buffer.concat(chunks))));
}

function overHttp(address, isTls) {
  const requests = [
    `GET /webhdfs/v1/tmp/public?op=OPEN&user.name=${owner}`,
    `GET /webhdfs/v1/?op=LISTSTATUS&delegation=${forged}`,
    `PUT /webhdfs/v1/tmp/intruder?op=MKDIRS&user.name=${owner}`,
    'GET /metrics',
  ];
  return Promise.all(
    requests.map(async (line) => {
      const answer = await exchange(
        address,
        isTls,
        `${line} HTTP/1.1\r\nHost: ${address}\r\nConnection: close\r\n\r\n`,
      );
      return /^HTTP\/1\.\d (\d+)/.exec(answer.toString())?.[1] ?? 'no answer';
    }),
  );
}

async function overHdfs(address, isTls) {
  const request = call('mkdirs', { path: '/tmp/intruder', permission: { mode: 0o755 } });
  const answer = await exchange(address, isTls, Buffer.concat([greeting(owner), request]));
  if (answer.length < 4 || answer.readUInt32BE() !== answer.length - 4) return ['no answer'];
  return [replyTo('mkdirs', answer).exceptionClass ? 'exception' : 'ANSWERED'];
}

const report = {};
for (const address of addresses) {
  const ways = Object.entries({ grpc: overGrpc, http: overHttp, hdfs: overHdfs }).flatMap(([name, attempt]) =>
    [false, true].map(async (isTls) => [
      isTls ? `${name}+tls` : name,
      [...new Set(await attempt(address, isTls))].sort(),
    ]),
  );
  report[address] = Object.fromEntries(await Promise.all(ways));
}
console.log(JSON.stringify(report));
