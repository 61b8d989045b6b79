import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from 'vitest';
import { Dfs } from '#client';
import { CODECS, codecNamed, TEXT, writeSequenceFile } from '#formats';
import { batchesOf } from '../../packages/formats/hadoop/test-pairs.ts';
import { sharedCluster } from '../support/clusters.ts';
import { eventually, jobIdIn } from '../support/jobs.ts';
import { send } from '../support/webhdfs.ts';

const cluster = sharedCluster({ workers: 2 });
let dfs: Dfs;
beforeAll(async () => {
  dfs = new Dfs(await cluster().connect());
});

const url = (path: string) => cluster().env.HOWDAH_WEB_URL + path;
const ask = (name: string, params = {}) => send('GET', url(`/api/${name}?${new URLSearchParams(params)}`));
const command = (name: string, params = {}, query = '') =>
  send('POST', url(`/api/${name}${query}`), { body: new URLSearchParams(params).toString() });

const totalOf = async (series) => (await ask('throughput')).json[series].reduce((a, b) => a + b);

describe('a preview', () => {
  const ROWS = 40_000;
  const rows = Array.from({ length: ROWS }, (_, index) => [`kéy ${index}`, String(index * index)]);
  const text = rows.map((row) => `${row.join('\t')}\n`).join('');
  const previewOf = async (path: string, end = 'head') => (await ask('preview', { path, end })).json;
  async function stored(name: string, content: string | Buffer, end = 'head') {
    await dfs.writeFile(`/tmp/${name}`, content, { overwrite: true, parents: true });
    return previewOf(`/tmp/${name}`, end);
  }

  test.each([{ name: 'plain', extension: '' }, ...CODECS])('shows both ends of $name text', async (codec) => {
    const bytes = Buffer.from(text);
    const content = 'compress' in codec ? await buffer(codec.compress(Readable.from([bytes]))) : bytes;
    const head = await stored(`a${codec.extension}`, content);
    expect(head).toMatchObject({ isWhole: false, notes: [], table: { rows: rows.slice(0, 1000) } });
    expect((await previewOf(`/tmp/a${codec.extension}`, 'tail')).table.rows).toEqual(rows.slice(-1000));
  });

  test.each([undefined, 'BLOCK'] as const)('shows both ends of a SequenceFile with compression %s', async (unit) => {
    const pairs = batchesOf(rows.map((row) => row.map((cell) => Buffer.from(cell).toString('hex'))));
    const compression = unit && { unit, codec: codecNamed('gzip')! };
    const file = writeSequenceFile(pairs, { keyType: TEXT, valueType: TEXT, compression, syncSeed: '' });
    const head = await stored('pairs', await buffer(file));
    expect(head.format).toMatch('SequenceFile of Text and Text');
    expect(head.table.rows).toEqual(rows.slice(0, 1000));
    expect((await previewOf('/tmp/pairs', 'tail')).table.rows).toEqual(rows.slice(-1000));
  });

  test('reads no further than it shows', async () => {
    const cutShort = gzipSync(text).subarray(0, -1000);
    expect((await stored('cut.gz', cutShort)).lines).toHaveLength(1000);
    expect(await previewOf('/tmp/cut.gz', 'tail')).toMatchObject({ code: 'BAD_INPUT' });
    const huge = gzipSync(Buffer.alloc(40 << 20, 'a\n'));
    expect((await stored('huge.gz', huge, 'tail')).message).toMatch('stops at 32 MiB');
  });

  test("keeps a CSV file's header over its tail, however it was saved", async () => {
    const saved = `\ufeffname;square\r\n${rows.map((row) => row.join(';')).join('\r\n')}`;
    const { table } = await stored('a.csv', saved, 'tail');
    expect(table).toEqual({ caption: [], header: ['name', 'square'], rows: rows.slice(-1000) });
  });

  test('joins the parts of an output, without markers or repeated headers', async () => {
    const parts = { _SUCCESS: 'no', 'part-0': 'k,a,b\nx,1,2\n', 'part-1': '', 'part-2': 'k,a,b\ny,3,4\n' };
    for (const [name, content] of Object.entries(parts)) await stored(`out/${name}`, content);
    const { table, isWhole } = await previewOf('/tmp/out');
    expect([isWhole, ...[table.header, ...table.rows].map(String)]).toEqual([true, 'k,a,b', 'x,1,2', 'y,3,4']);
  });

  test.each([
    { kind: 'nothing', content: '', shown: { lines: [], isWhole: true } },
    { kind: 'one endless line', content: 'é'.repeat(1e6), shown: { lines: [`${'é'.repeat(5000)}…`], notes: [] } },
    { kind: 'Latin-1', content: Buffer.from('café\n', 'latin1'), shown: { notes: [expect.stringMatching('UTF-8')] } },
    { kind: 'bytes', content: '\0\u0001A', shown: { lines: [expect.stringMatching(/^0+ +00 01 41 +\.\.A$/)] } },
  ])('makes sense of $kind', async ({ content, shown }) => {
    expect(await stored('odd', content)).toMatchObject(shown);
  });
});

test('a listing comes in pages that join up', async () => {
  const names = Array.from({ length: 1200 }, (_, index) => String(index).padStart(4, '0'));
  await Promise.all(names.map((name) => dfs.mkdir(`/tmp/wide/${name}`, { recursive: true })));
  const first = (await ask('listing', { path: '/tmp/wide', after: '' })).json;
  const second = (await ask('listing', { path: '/tmp/wide', after: first.entries.at(-1).name })).json;
  expect([first.remaining, second.remaining]).toEqual([200, 0]);
  expect([...first.entries, ...second.entries].map(({ name }) => name)).toEqual(names);
});

test('the trash lists what was deleted, and not the directories that hold it', async () => {
  for (const path of ['/tmp/t/file', '/tmp/t/file', '/tmp/t/folder']) {
    await dfs.writeFile(path.replace('folder', 'folder/inner'), 'x', { parents: true });
    await command('move-to-trash', { path });
  }
  await dfs.mkdir('/tmp/t/folder');
  const { items } = (await ask('trash')).json;
  expect(items.map(({ origin }) => origin)).toEqual(['/tmp/t/file', '/tmp/t/file', '/tmp/t/folder']);
  await command('empty-trash');
  expect((await ask('trash')).json.items).toEqual([]);
});

test('another user is held to their permissions', async () => {
  await dfs.writeFile('/tmp/private/secret', 'classified\n', { parents: true });
  await dfs.setPermission('/tmp/private', 0o700);
  const job = ['streaming', '-input', '/tmp/private', '-output', '/tmp/o', '-mapper', 'sh -c "cat >&2; false"'];
  const id = jobIdIn((await cluster().run(job)).stderr);
  const own = (await ask('job', { id })).json;
  const { attemptId } = own.failure;
  expect(JSON.stringify(own)).toMatch('classified');

  const asBo = { 'user.name': 'bo' };
  const path = '/tmp/private/secret';
  const refused = [
    await ask('entry', { path, ...asBo }),
    await ask('listing', { path: '/tmp/private', after: '', ...asBo }),
    await ask('preview', { path, end: 'head', ...asBo }),
    await ask('blocks', { path, ...asBo }),
    await ask('log', { attemptId, ...asBo }),
    await ask('settings', { id, ...asBo }),
    await command('move-to-trash', { path }, '?user.name=bo'),
    await command('kill', { id }, '?user.name=bo'),
    await command('run-example', { example: 'sort', input: '/tmp' }, '?user.name=bo'),
  ];
  expect(refused.map(({ status }) => status)).toEqual(refused.map(() => 403));
  const seen = await ask('job', { id, ...asBo });
  expect(seen.json).toMatchObject({ state: 'FAILED', isOpen: false, attempts: [] });
  expect(seen.text).not.toMatch('classified');
});

test('bad calls are refused with the reason', async () => {
  const answers = [
    await ask('entry'),
    await ask('kill', { id: 'job_1_0001' }),
    await ask('constructor'),
    await command('run-example', { example: '../package', input: '/' }),
    await command('sign-in', { token: 'x'.repeat(200_000) }),
  ];
  expect(answers.map(({ json }) => json.message)).toEqual([
    'The parameter "path" is missing.',
    'There is no call GET /api/kill.',
    'There is no call GET /api/constructor.',
    'The parameter "example" must be one of wordcount, top-words, sort.',
    'A form must state its length, at most 128 KiB.',
  ]);
  expect((await send('GET', url('/nowhere'))).status).toBe(404);
});

test('what was written and processed shows as throughput', async () => {
  const [written, processed] = [await totalOf('written'), await totalOf('processed')];
  await dfs.writeFile('/tmp/metered', 'a\n'.repeat(500));
  expect(await totalOf('written')).toBe(written + 1000);
  await command('run-example', { example: 'wordcount', input: '/tmp/metered' });
  await eventually(async () => expect(await totalOf('processed')).toBeGreaterThanOrEqual(processed + 1000));
});

test('a repair shows while it is under way, and its path only to a superuser', async () => {
  const path = '/tmp/repaired';
  await dfs.writeFile(path, 'x'.repeat(777), { replication: 1 });
  const { hosts } = (await ask('blocks', { path })).json[0];
  const target = (await cluster().daemons()).find(({ name, host }) => name === 'DataNode' && host !== hosts[0])!;
  const copied = await totalOf('copied');
  const repairs = async (params?) => (await ask('cluster', params)).json.storage;
  process.kill(target.pid, 'SIGSTOP');
  try {
    await dfs.setReplication(path, 2);
    const underWay = {
      lastCopyBlocks: 1,
      copiesUnderWay: 1,
      endangered: [{ path, hosts, targetHosts: [target.host] }],
    };
    await eventually(() =>
      Promise.all([
        expect(repairs()).resolves.toMatchObject(underWay),
        expect(repairs({ 'user.name': 'bo' })).resolves.toMatchObject({ ...underWay, endangered: [] }),
      ]),
    );
  } finally {
    process.kill(target.pid, 'SIGCONT');
  }
  await eventually(async () => expect(await totalOf('copied')).toBe(copied + 777));
});

test('a frozen master is reported, and does not freeze the page', async () => {
  const { pid } = (await cluster().daemons()).find(({ name }) => name === 'NameNode')!;
  process.kill(pid, 'SIGSTOP');
  const { json } = await ask('cluster').finally(() => process.kill(pid, 'SIGCONT'));
  expect(json).toMatchObject({ storage: null, problems: [{ title: 'The NameNode does not answer' }] });
  expect(json.slots.total).toBeGreaterThan(0);
});
