import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import pMap from 'p-map';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Dfs } from '#client';
import { sharedCluster } from '../support/clusters.ts';
import { call, converse, greeting, packet, replyTo, transfer, transferStatus } from '../support/hdfs-wire.ts';
import { residentKibOf } from '../support/jobs.ts';

const RUNS = Number(process.env.SEEDS ?? 150);
const SEED = Number(process.env.SEED ?? 1);
const DATA = Buffer.from(Array.from({ length: 1500 }, (_, index) => index % 251));
const CRC32C = { type: 'CRC32C', chunkBytes: 512 };

const cluster = sharedCluster({ only: 'storage' });
let port, dfs, gateway;
beforeAll(async () => {
  port = Number(new URL(cluster().env.HOWDAH_HDFS_URL).port);
  dfs = new Dfs(await cluster().connect());
  gateway = (await cluster().daemons()).find(({ name }) => name === 'Gateway');
  await dfs.writeFile('/stored', DATA);
});

afterAll(async () => {
  expect(await ask('getFileInfo', { path: '/stored' })).toMatchObject({ status: { length: DATA.length } });
  expect(readFileSync(`${cluster().home}/logs/gateway.log`, 'utf8')).not.toContain('unexpectedly');
  expect(residentKibOf(gateway.pid)).toBeLessThan(300 * 1024);
});

async function ask(method, request, clientId?) {
  return replyTo(method, await converse(port, Buffer.concat([greeting(), call(method, request, clientId)])));
}

async function readAccess() {
  return (await ask('getBlockLocations', { path: '/stored', offset: 0, length: 1 })).locations.blocks[0];
}

async function newBlock(path) {
  const file = { path, holder: 'writer' };
  await ask('create', { ...file, permission: { mode: 0o644 }, flags: 3, replication: 1, blockSize: 4096 });
  return (await ask('addBlock', file)).block;
}

/** Changes to bytes that are valid: one overwritten, some put in, some taken out, or the end cut off. */
const mutations = fc.array(
  fc.record({
    // Most of the structure is near the start.
    at: fc.oneof(fc.nat(120), fc.nat(5000)),
    removed: fc.constantFrom(0, 1, 1, 1, 4, Infinity),
    added: fc.oneof(fc.uint8Array({ maxLength: 5 }), fc.constant(Uint8Array.of(255, 255, 255, 255, 127))),
  }),
  { minLength: 1, maxLength: 3 },
);

function mutated(valid, changes) {
  return changes.reduce((bytes, { at, removed, added }) => {
    const start = at % (bytes.length + 1);
    return Buffer.concat([bytes.subarray(0, start), added, bytes.subarray(start + removed)]);
  }, valid);
}

const fuzz = (play) => pMap(fc.sample(mutations, { numRuns: RUNS, seed: SEED }), play, { concurrency: 16 });

test('a call that is sent twice takes effect once', async () => {
  const clientId = randomBytes(16);
  await dfs.writeFile('/twice', 'first');
  expect(await ask('delete', { path: '/twice' }, clientId)).toEqual({ result: true });
  await dfs.writeFile('/twice', 'second');
  expect(await ask('delete', { path: '/twice' }, clientId)).toEqual({ result: true });
  expect(String(await dfs.readFile('/twice'))).toBe('second');
});

test('an abandoned block leaves the file ready for another', async () => {
  const file = { path: '/abandoned', holder: 'writer' };
  const { block } = await newBlock(file.path);
  expect(await ask('abandonBlock', { ...file, block })).toEqual({});
  const next = (await ask('addBlock', file)).block;
  expect(next.block.id).not.toBe(block.id);
  expect(await ask('complete', { ...file, previous: next.block })).toEqual({ result: true });
});

test('a transfer needs the token of its own block and purpose', async () => {
  const [readable, writable] = [await readAccess(), await newBlock('/tokens')];
  const read = async (access) =>
    transferStatus(await converse(port, transfer(81, 'ReadBlockOp', { client: { access }, offset: 0, length: 0 })));
  const write = async (access) =>
    transferStatus(await converse(port, transfer(80, 'WriteBlockOp', { client: { access }, checksums: CRC32C })));
  expect(await read(readable)).toBe('OP_SUCCESS');
  expect(await read({ block: readable.block })).toBe('OP_BAD_TOKEN');
  expect(await read({ block: writable.block, token: readable.token })).toBe('OP_BAD_TOKEN');
  expect(await read(writable)).toBe('OP_BAD_TOKEN');
  expect(await write(readable)).toBe('OP_BAD_TOKEN');
  expect(await write(writable)).toBe('OP_SUCCESS');
  expect(await write(writable)).toBe('OP_ERROR');
});

test('an oversized frame is refused before it has come', async () => {
  const huge = Buffer.of(0x7f, 0xff, 0xff, 0xff);
  const refusal = await converse(port, Buffer.concat([greeting(), huge]), { thenEnd: false });
  expect(replyTo('msync', refusal)).toMatchObject({ status: 'REPLY_FATAL', message: expect.stringMatching(/limit/) });
  const reply = await converse(port, Buffer.of(0, 28, 81, 0xff, 0xff, 0xff, 0x7f), { thenEnd: false });
  expect(transferStatus(reply)).toBe('OP_ERROR');
});

test('a browser is told where the pages are', async () => {
  const page = await (await fetch(`http://127.0.0.1:${port}/`)).text();
  expect(page).toContain(`port ${new URL(cluster().env.HOWDAH_WEB_URL).port}`);
});

test.each([
  ['getListing', { path: '/', startAfter: '', withLocations: true }],
  [
    'create',
    {
      path: '/fuzz/a',
      permission: { mode: 0o644 },
      holder: 'h',
      flags: 3,
      parents: true,
      replication: 1,
      blockSize: 4096,
    },
  ],
  ['setXAttr', { path: '/stored', xattr: { space: 'user', name: 'a', value: 'Yg==' }, flags: 3 }],
])('a damaged %s call ends only its own connection', async (method, request) => {
  const valid = Buffer.concat([greeting(), call(method, request, Buffer.alloc(0))]);
  const replies = await fuzz((changes) => converse(port, mutated(valid, changes)));
  const refusals = replies.filter((bytes) => bytes.length > 0 && replyTo(method, bytes).status === 'REPLY_FATAL');
  expect(refusals.length).toBeGreaterThan(RUNS / 4);
});

test('a damaged read ends only its own connection', async () => {
  const valid = transfer(81, 'ReadBlockOp', { client: { access: await readAccess() }, offset: 600, length: 700 });
  expect((await converse(port, valid)).includes(DATA.subarray(512))).toBe(true);
  const replies = await fuzz((changes) => converse(port, mutated(valid, changes)));
  expect(replies.filter((bytes) => bytes.length > 0 && transferStatus(bytes) !== 'OP_SUCCESS')).not.toEqual([]);
});

test('damaged packets never store wrong bytes', async () => {
  const packets = Buffer.concat([
    packet({ offset: 0, sequence: 0 }, DATA.subarray(0, 700)),
    packet({ offset: 512, sequence: 1, sync: true }, DATA.subarray(512)),
    packet({ offset: DATA.length, sequence: 2, last: true }),
  ]);
  const write = async (changes, index) => {
    const path = `/packets-${index}`;
    const start = transfer(80, 'WriteBlockOp', { client: { access: await newBlock(path) }, checksums: CRC32C });
    await converse(port, Buffer.concat([start, mutated(packets, changes)]));
    await dfs.recoverLease(path);
    const stored = await dfs.readFile(path);
    expect(stored, JSON.stringify(changes)).toEqual(DATA.subarray(0, stored.length));
    return stored.length;
  };
  expect(await write([], 'valid')).toBe(DATA.length);
  await fuzz(write);
});
