import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { MIB } from '#base';
import { Dfs } from '#client';
import { sharedCluster } from '../support/clusters.ts';
import { loopbackHomes } from '../support/joined-homes.ts';
import { scratchDirectory } from '../support/scratch.ts';
import { eventually, expectContent } from './storage-cluster.ts';

const cluster = sharedCluster();
const remote = (server = cluster().env.HOWDAH_WEB_URL) => server.replace('http', 'webhdfs');
let dfs: Dfs;
beforeAll(async () => {
  dfs = new Dfs(await cluster().connect());
});

const distcp = (words: string) => cluster().run(['hadoop', 'distcp', ...words.split(' ')]);
const succeeds = async (words: string) => {
  const { code, stderr } = await distcp(words);
  expect(code, stderr).toBe(0);
  return stderr;
};

async function write(root: string, files: Record<string, string | Buffer>) {
  await Promise.all(
    Object.entries(files).map(([name, text]) => dfs.writeFile(join(root, name), text, { parents: true })),
  );
}

async function read(root: string, below = ''): Promise<Record<string, string>> {
  const files = {};
  for await (const { path, isDirectory } of dfs.list(join(root, below))) {
    const name = path.slice(root.length + 1);
    Object.assign(files, isDirectory ? await read(root, name) : { [name]: String(await dfs.readFile(path)) });
  }
  return files;
}

/** The cluster's WebHDFS, behind a server that may change each piece of each answer. */
async function tampered(change: (url: string, piece: Buffer) => Buffer) {
  const proxy = createServer((incoming, outgoing) => {
    const { url, method, headers } = incoming;
    const forwarded = request(cluster().env.HOWDAH_WEB_URL + url, { method, headers }, (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers);
      answer.on('data', (piece) => outgoing.write(change(url, piece))).on('end', () => outgoing.end());
    });
    incoming.pipe(forwarded);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close().closeAllConnections());
  return remote(`http://127.0.0.1:${proxy.address().port}`);
}

test.each([
  ['@/a @/new', { 'new/x': 'x', 'new/d/y': 'y' }],
  ['@/a @/old', { 'old/a/x': 'x', 'old/a/d/y': 'y' }],
  ['-update @/a @/b @/old', { 'old/x': 'x', 'old/d/y': 'y', 'old/d/z': 'z' }],
  ['@/[ab] @/new/er', { 'new/er/a/x': 'x', 'new/er/a/d/y': 'y', 'new/er/b/d/z': 'z' }],
  ['@/a/x @/new', { new: 'x' }],
  ['@/a/x @/old', {}],
  ['@/a/x @/old/x', { 'old/x': 'x' }],
  ['-overwrite -delete @/b @/old', { 'old/x': undefined, 'old/d/z': 'z' }],
  ['-atomic @/b @/new', { 'new/d/z': 'z' }],
])('distcp %s', async (words, changes) => {
  const root = `/${randomBytes(4).toString('hex')}`;
  const before = { 'a/x': 'x', 'a/d/y': 'y', 'b/d/z': 'z', 'old/x': '?' };
  await write(root, before);
  await succeeds(words.replaceAll('@', root));
  expect(await read(root)).toEqual({ ...before, ...changes });
});

test('-update copies only what differs, even in one byte, and -delete sends the rest to the trash', async () => {
  await write('/u/from', { same: 'same', byte: 'aaaa', longer: 'longer', added: 'new', 'd/kept': '' });
  await write('/u/to', { same: 'same', byte: 'aaab', longer: 'long', 'd/extra': '1', 'gone/too': '2' });
  const { inodeId } = await dfs.stat('/u/to/same');
  expect(await succeeds('-update -skipcrccheck -log /u/log /u/from/byte /u/to')).toContain('Files Skipped=1');
  expect(await read('/u/log')).toEqual({ 'part-m-00000': expect.stringMatching(/^SKIP: .*from\/byte --> /) });

  const log = await succeeds(`-update -delete -m 3 ${remote()}/u/from /u/to`);
  expect(log).toMatch(/number of splits:3.*Files Copied=4.*Files Skipped=1.*Paths Deleted=2/s);
  expect(await read('/u/to')).toEqual(await read('/u/from'));
  expect(await dfs.stat('/u/to/same')).toMatchObject({ inodeId });
  expect(await read(`${dfs.workingDirectory}/.Trash/Current/u/to`)).toEqual({ 'd/extra': '1', 'gone/too': '2' });
});

test('-p keeps attributes, out over WebHDFS and back', async () => {
  const [content, odd] = [randomBytes(3 * MIB), 'd/a b+%3F?#;é\n*'];
  await dfs.writeFile(`/p/from/${odd}`, content, { parents: true, replication: 2, blockSize: MIB });
  await dfs.mkdir('/p/from/empty');
  for (const [name, mode] of [
    [odd, 0o400],
    ['d', 0o1550],
    ['empty', 0o700],
    ['', 0o750],
  ]) {
    const path = join('/p/from', name);
    await dfs.setXattr(path, 'user.note', Buffer.from([0, 255]));
    await dfs.setOwner(path, { owner: 'ann', group: 'staff' });
    await dfs.setPermission(path, mode);
    await dfs.setTimes(path, { modifiedMs: 1000, accessedMs: 2000 });
  }
  await succeeds(`-prbugpxt /p/from ${remote()}/p/there`);
  await succeeds(`-prbugpxt ${remote()}/p/there /p/back`);
  for (const name of [odd, 'd', 'empty', '']) {
    const { path: _path, inodeId: _id, ...attributes } = await dfs.stat(join('/p/from', name));
    expect(await dfs.stat(join('/p/back', name))).toMatchObject(attributes);
    expect(await dfs.getXattrs(join('/p/back', name))).toEqual(new Map([['user.note', Buffer.from([0, 255])]]));
  }
  await expectContent(dfs, `/p/back/${odd}`, content);
});

test('a file with short blocks, whose checksum is not that of its copy, is still known to be the same', async () => {
  await write('/short', { a: 'first ', b: 'second' });
  await dfs.concat('/short/a', ['/short/b']);
  expect(await succeeds(`${remote()}/short/a /short/copy`)).toContain('Files Copied=1');
  expect(await succeeds(`-update ${remote()}/short/a /short/copy`)).toContain('Files Skipped=1');
});

test('bytes that are damaged on the way never get the name', async () => {
  await write('/bad', { 'from/f': 'x'.repeat(100), 'to/f': 'old' });
  const source = await tampered((url, piece) => (url.includes('op=OPEN') ? randomBytes(piece.length) : piece));
  const { code, stderr } = await distcp(`-overwrite -delete ${source}/bad/from /bad/to`);
  expect([code, stderr]).toEqual([25, expect.stringContaining('The copy differs from its source')]);
  expect(await read('/bad/to')).toEqual({ f: 'old' });
});

test('a server cannot lead a copy out of its target', async () => {
  await write('/led', { xxxx: 'out' });
  const source = await tampered((_, piece) => Buffer.from(String(piece).replace('xxxx', '../x')));
  expect(await distcp(`${source}/led /led-copy`)).toMatchObject({
    code: 255,
    stderr: expect.stringContaining('"../x"'),
  });
});

test('-i passes over a file that cannot be read, names it, and -delete spares its copy', async () => {
  await write('/i', { 'from/open': 'open', 'from/private': 'secret', 'to/private': 'old' });
  await dfs.setPermission('/i/from/private', 0o600);
  const log = await succeeds(`-i -update -delete ${remote().replace('//', '//bob@')}/i/from /i/to`);
  expect(log).toMatch(/FAIL_COPY: .*private.*user=bob.*Files Failed=1/s);
  expect(await read('/i/to')).toEqual({ open: 'open', private: 'old' });
});

test('lists of sources and filters may come from any editor, and local files need no job', async () => {
  await write('/f', {
    'a/x': 'x',
    'a/x._COPYING_': 'half',
    'a/tmp/y': 'y',
    'b/z': 'z',
    list: '\uFEFF/f/a\r\n\r\n/f/b\r\n',
  });
  const script = `printf '.*/tmp\\r\\n' >filters; mkdir -p out/tmp; echo mine >out/tmp/y; touch out/extra
    howdah distcp -update -delete -filters filters -f /f/list file://$PWD/out && grep -r '' out | sort`;
  const { stdout, stderr } = await cluster().bash(script, { cwd: scratchDirectory() });
  expect(stdout).toBe('out/tmp/y:mine\nout/x:x\nout/z:z\n');
  expect(stderr).not.toContain('Running job');
});

test('a copy that is killed leaves nothing unfinished', async () => {
  await write('/k/from', { slow: randomBytes(4 * MIB) });
  const running = distcp('-bandwidth 0.01 /k/from /k/to');
  await eventually(async () => expect(await dfs.stat('/k/to/slow._COPYING_')).toBeDefined());
  await cluster().bash(`mapred job -kill $(mapred job -list | grep -o 'job_[0-9_]*')`);
  expect((await running).code).toBe(25);
  expect(await read('/k/to')).toEqual({});
  expect((await cluster().run(['fs', '-ls'])).stdout).not.toContain('distcp');
});

test.each([
  ['/r/a', 255, 'Name the sources'],
  ['/r/a /r/new -update', 255, 'Options come before'],
  ['-delete /r/a /r/new', 255, '-delete needs'],
  ['-diff /r/a /r/new', 255, 'Illegal option -diff'],
  ['/r/a /r/none /r/new', 255, 'No such file'],
  ['/r/a /r/b/x', 255, 'Is a file'],
  ['-atomic /r/a /r/b', 255, 'needs a new target'],
  ['-update -delete /r/a /r', 255, 'would remove it'],
  ['-update /r/a /r/b /r/new', 254, 'the same path'],
  ['hdfs://localhost:1/a /r/new', 255, 'webhdfs://'],
])('distcp %s is refused', async (words, code, reason) => {
  if (!(await dfs.stat('/r'))) await write('/r', { 'a/x': '1', 'b/x': '2' });
  expect(await distcp(words)).toMatchObject({ code, stderr: expect.stringContaining(reason) });
  expect(await read('/r')).toEqual({ 'a/x': '1', 'b/x': '2' });
});

test('another Howdah is reached over TLS, with its token and its certificate', async () => {
  const homes = loopbackHomes();
  onTestFinished(() => homes.close());
  const other = homes.home('other');
  await other.init();
  const there = `swebhdfs://localhost:${other.read('cluster.json').ports.web}/tmp/é`;
  const HOWDAH_WEBHDFS_CA = readFileSync(join(other.root, 'ca.pem'), 'utf8');
  const env = { HOWDAH_WEBHDFS_CA, HOWDAH_WEBHDFS_TOKEN: (await other.succeed(['token'])).trim() };
  await write('/tls', { f: 'sent' });
  const run = (words, variables?) => cluster().run(words, { env: variables });
  expect((await run(['distcp', '/tls', there])).stderr).toContain('certificate');
  expect((await run(['distcp', '/tls', there], { HOWDAH_WEBHDFS_CA })).stderr).toContain('HOWDAH_WEBHDFS_TOKEN');
  expect((await run(['distcp', '/tls', there], env)).stderr).toContain('Files Copied=1');
  expect(await run(['fs', '-cat', `${there}/f`], env)).toMatchObject({ stdout: 'sent' });
});
