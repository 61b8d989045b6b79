import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { installedPath, MIB } from '#base';
import { Dfs } from '#client';
import { ownCluster, sharedCluster } from '../support/clusters.ts';
import { scratchDirectory } from '../support/scratch.ts';
import { send, webHdfs } from '../support/webhdfs.ts';
import { blockFilesIn, eventually, expectContent, flipBit } from './storage-cluster.ts';

const begin = (server, call, headers = {}) => {
  const [method, target] = call.split(' ');
  return request(`${server}/webhdfs/v1${target}&data=true`, { method, headers, agent: false }).on('error', () => {});
};

describe('on one DataNode', () => {
  const cluster = sharedCluster({ only: 'storage' });
  const server = () => cluster().env.HOWDAH_WEB_URL;
  const call = (line, sending?) => webHdfs(server(), line, sending);
  let dfs: Dfs;
  beforeAll(async () => {
    dfs = new Dfs(await cluster().connect());
    await dfs.writeFile('/digits', '0123456789');
  });

  test('a file of several blocks goes in, grows and comes out', async () => {
    const [first, more] = [randomBytes(3 * MIB + 7), randomBytes(MIB)];
    expect(await call('PUT /a/b?op=CREATE&blocksize=1048576&permission=640', { body: first })).toMatchObject({
      status: 201,
    });
    expect(await call('POST /a/b?op=APPEND', { body: more })).toMatchObject({ status: 200 });
    expect((await call('GET /a/b?op=OPEN')).bytes.equals(Buffer.concat([first, more]))).toBe(true);
    expect(await dfs.stat('/a/b')).toMatchObject({ mode: 0o640, blockSize: MIB, beingWritten: false });
    const { LocatedBlocks } = (await call(`GET /a/b?op=GET_BLOCK_LOCATIONS&offset=${MIB}&length=1`)).json;
    expect(LocatedBlocks.locatedBlocks).toMatchObject([{ startOffset: MIB, locations: [{ hostName: 'worker-1' }] }]);
  });

  test('the first hop changes nothing, and asks for no body', async () => {
    const first = request(`${server()}/webhdfs/v1/later?op=CREATE`, {
      method: 'PUT',
      headers: { Expect: '100-continue' },
    });
    first.on('continue', () => first.destroy(new Error('It asked for the body.')));
    const [{ statusCode, headers }] = await once(first, 'response');
    first.destroy();
    expect([statusCode, headers.location]).toEqual([307, `${server()}/webhdfs/v1/later?op=CREATE&data=true`]);
    expect((await call('PUT /later?op=CREATE&noredirect=true')).json).toEqual({ Location: headers.location });
    expect(await dfs.stat('/later')).toBeUndefined();
  });

  test('through a forwarded port, both hops stay on that port', async () => {
    const tunnel = createServer((socket) => {
      pipeline(socket, connect(Number(new URL(server()).port), '127.0.0.1'), socket).catch(() => {});
    });
    await once(tunnel.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void tunnel.close());
    const forwarded = `http://localhost:${tunnel.address().port}`;
    expect((await send('GET', `${forwarded}/webhdfs/v1/digits?op=OPEN`)).headers.location).toContain(`${forwarded}/`);
    await webHdfs(forwarded, 'PUT /tunnelled?op=CREATE', { body: 'through' });
    expect((await webHdfs(forwarded, 'GET /tunnelled?op=OPEN')).text).toBe('through');
  });

  test.each([
    ['', 'bytes=2-4', 206, '234'],
    ['', 'bytes=7-', 206, '789'],
    ['', 'bytes=-2', 206, '89'],
    ['', 'bytes=10-', 416, ''],
    ['', 'bytes=0-1,3-4', 200, '0123456789'],
    ['&offset=5&length=4', 'bytes=1-99', 206, '678'],
    ['&offset=10', 'none', 200, ''],
  ])('OPEN%s with the range %s', async (query, range, status, text) => {
    expect(await call(`GET /digits?op=OPEN${query}`, { headers: { range } })).toMatchObject({ status, text });
  });

  test.each([
    ['GET /digits?op=OPEN&offset=11', 403, 'EOFException', 'out of the range'],
    ['GET /none?op=OPEN', 404, 'FileNotFoundException', 'File does not exist: /none'],
    ['GET /100%?op=OPEN', 400, 'IllegalArgumentException', '%25'],
    ['GET /?op=FLY', 400, 'IllegalArgumentException', 'Invalid value for webhdfs parameter "op": FLY'],
    ['GET /digits?op=DELETE', 400, 'IllegalArgumentException', 'Send it with DELETE'],
    ['PUT /?op=CREATESNAPSHOT', 400, 'UnsupportedOperationException', 'no snapshots'],
    ['PUT /digits?op=SETPERMISSION&permission=2777', 400, 'IllegalArgumentException', 'octal'],
    ['PUT /new?op=MKDIRS&user.name=ann', 403, 'AccessControlException', 'user=ann'],
    ['PUT /new?op=MKDIRS&user.name=ann&doas=bob', 403, 'AccessControlException', 'user=bob'],
    ['GET /?op=LISTSTATUS&delegation=made-up', 401, 'AccessControlException', 'credential'],
  ])('%s is refused at the first hop', async (line, status, exception, words) => {
    const [method, target] = line.split(' ');
    expect(await send(method, `${server()}/webhdfs/v1${target}`)).toMatchObject({
      status,
      json: { RemoteException: { exception, message: expect.stringContaining(words) } },
    });
  });

  test('a token counts in a header, the query or our own cookie, and only a stale cookie is passed over', async () => {
    const token = (await cluster().run(['token'])).stdout.trim();
    const signIn = await send('POST', `${server()}/api/sign-in`, { body: `${new URLSearchParams({ token })}` });
    const [cookie] = signIn.headers['set-cookie'][0].split(';');
    const homeWith = async (headers, query = '') =>
      (await call(`GET /?op=GETHOMEDIRECTORY&user.name=bob${query}`, { headers })).json.Path;
    expect(await homeWith({ Authorization: `Bearer ${token}` })).toBe(dfs.workingDirectory);
    expect(await homeWith({}, `&delegation=${token}`)).toBe(dfs.workingDirectory);
    expect(await homeWith({ cookie })).toBe(dfs.workingDirectory);
    expect(await homeWith({ cookie: cookie.replace('=', '=stale') })).toBe('/user/bob');
  });

  test('a directory of several pages is listed whole, or page by page', async () => {
    const names = Array.from({ length: 2100 }, (_, index) => String(index).padStart(4, '0'));
    await Promise.all(names.map((name) => dfs.mkdir(`/many/${name}`, { recursive: true })));
    const namesIn = ({ FileStatuses }) => FileStatuses.FileStatus.map(({ pathSuffix }) => pathSuffix);
    expect(namesIn((await call('GET /many?op=LISTSTATUS')).json)).toEqual(names);
    const { DirectoryListing } = (await call('GET /many?op=LISTSTATUS_BATCH&startAfter=0099')).json;
    expect(namesIn(DirectoryListing.partialListing)).toEqual(names.slice(100, 1100));
    expect(DirectoryListing.remainingEntries).toBe(1000);
  });

  test.each([
    ['in chunks', {}],
    ['of a stated length', { 'Content-Length': 3 * MIB }],
  ])('an upload %s that breaks off leaves no file', async (_, headers) => {
    const upload = begin(server(), 'PUT /broken?op=CREATE', headers);
    await new Promise((written) => upload.write(randomBytes(2 * MIB), written));
    await eventually(async () => expect(await dfs.stat('/broken')).toMatchObject({ beingWritten: true }));
    upload.socket.end();
    await eventually(async () => expect(await dfs.stat('/broken')).toBeUndefined());
  });

  test('an append keeps others out, and frees the file if it breaks off', async () => {
    await dfs.writeFile('/log', 'one ');
    const upload = begin(server(), 'POST /log?op=APPEND');
    upload.write('lost ');
    await eventually(async () => expect(await dfs.stat('/log')).toMatchObject({ beingWritten: true }));
    expect((await call('POST /log?op=APPEND')).json.RemoteException.exception).toBe('AlreadyBeingCreatedException');
    upload.destroy();
    await eventually(async () => expect((await call('POST /log?op=APPEND', { body: 'two' })).status).toBe(200));
    expect((await call('GET /log?op=OPEN')).text).toBe('one two');
  });

  test('an upload that fails halfway is told why', async () => {
    await dfs.mkdir('/small');
    await dfs.setQuota('/small', { bytes: 2 * MIB });
    const { json } = await call('PUT /small/f?op=CREATE&blocksize=1048576&replication=1', {
      body: randomBytes(6 * MIB),
    });
    expect(json.RemoteException.exception).toBe('DSQuotaExceededException');
    expect(await dfs.stat('/small/f')).toBeUndefined();
  });

  test('a download that meets damage is cut off, or refused if it has not begun', async () => {
    await dfs.writeFile('/damaged', randomBytes(2 * MIB), { blockSize: MIB });
    const { dataDir } = (await cluster().daemons()).find(({ name }) => name === 'DataNode');
    flipBit(blockFilesIn(dataDir).at(-1), 5);
    await expect(call('GET /damaged?op=OPEN')).rejects.toThrow('aborted');
    expect((await call(`GET /damaged?op=OPEN&offset=${MIB}`)).json.RemoteException.message).toContain('fsck');
  });

  test('a large file passes through in little memory', async () => {
    const { pid } = (await cluster().daemons()).find(({ name }) => name === 'Gateway');
    const peakMib = () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
    const before = peakMib();
    const uri = `${server().replace('http', 'webhdfs')}/large`;
    const script = `head -c 400M /dev/zero | hadoop fs -put - ${uri} && hadoop fs -cat ${uri} | wc -c`;
    expect(await cluster().bash(script)).toMatchObject({ stdout: `${400 * MIB}\n` });
    expect(peakMib() - before).toBeLessThan(200);
  });

  test('uploads past the limit are refused, until one of the others ends', async () => {
    const uploads = Array.from({ length: 256 }, (_, index) =>
      begin(server(), `PUT /held/${index}?op=CREATE`, { Expect: '100-continue' }),
    );
    await Promise.all(uploads.map((upload) => once(upload, 'continue')));
    expect((await call('PUT /more?op=CREATE')).json.RemoteException.message).toContain('limit of 256 uploads');
    for (const upload of uploads) upload.destroy();
    await eventually(async () => expect(await dfs.stat('/held')).toMatchObject({ childCount: 0 }));
    expect((await call('PUT /more?op=CREATE')).status).toBe(201);
  });

  test('downloads that their clients leave keep no file open', async () => {
    await dfs.writeFile('/left', randomBytes(32 * MIB));
    const { pid } = (await cluster().daemons()).find(({ name }) => name === 'Gateway');
    const openBlocks = async () => (await cluster().bash(`ls -l /proc/${pid}/fd | grep -c /blocks/`)).stdout.trim();
    const downloads = Array.from({ length: 8 }, () => begin(server(), 'GET /left?op=OPEN').end());
    await Promise.all(downloads.map((download) => once(download, 'response')));
    expect(await openBlocks()).not.toBe('0');
    for (const download of downloads) download.destroy();
    await eventually(async () => expect(await openBlocks()).toBe('0'));
  });

  test('the shell works through webhdfs://, with no cluster of its own', async () => {
    const script = `set -e; fs() { "$HOWDAH" fs "$@"; }
      echo one | fs -put - $W/d/a; echo two | fs -appendToFile - $W/d/a; fs -cp $W/d/a $W/d/b
      fs -concat $W/d/a $W/d/b; fs -truncate 12 $W/d/a >/dev/null; fs -mv $W/d/a $W/d/c; fs -cat "$W/d/*"
      fs -chmod 600 $W/d/c; fs -setrep 2 $W/d/c >/dev/null; fs -stat '%a %r' $W/d/c; fs -du -s $W/d | cut -d' ' -f1
      fs -setfattr -n user.a -v b $W/d/c; fs -getfattr -d $W/d/c | tail -1; fs -setfattr -x user.a $W/d/c
      HADOOP_USER_NAME=bob fs -test -r $W/d/c || echo private; fs -rm -r $W/d >/dev/null`;
    const env = {
      W: `${server().replace('http', 'webhdfs')}/shell`,
      HOWDAH_HOME: scratchDirectory(),
      HOWDAH: installedPath('dist/howdah.js'),
    };
    const stdout = 'one\ntwo\none\n600 2\n12\nuser.a="b"\nprivate\n';
    expect(await cluster().bash(script, { env })).toEqual({ code: 0, stdout, stderr: '' });
    expect(await dfs.stat(`${dfs.workingDirectory}/.Trash/Current/shell/d/c`)).toMatchObject({ length: 12 });
  });

  test('a file is not copied onto itself under another address', async () => {
    const { stderr } = await cluster().run([
      'fs',
      '-cp',
      '-f',
      '-d',
      '/digits',
      `${server().replace('http', 'webhdfs')}/digits`,
    ]);
    expect(stderr).toContain('Is the same file');
  });

  test('a stored page is a download, whatever its name', async () => {
    await dfs.writeFile("/it's\r\né.html", '<script>alert(1)</script>');
    expect((await call("GET /it's%0D%0A%C3%A9.html?op=OPEN")).headers).toMatchObject({
      'content-type': 'application/octet-stream',
      'content-disposition': "attachment; filename*=UTF-8''it%27s%0D%0A%C3%A9.html",
      'x-content-type-options': 'nosniff',
      'content-security-policy': expect.stringContaining('sandbox'),
    });
  });

  const link = { 'Sec-Fetch-Site': 'cross-site', 'Sec-Fetch-Mode': 'navigate', 'Sec-Fetch-Dest': 'document' };
  test.each([
    [403, 'a foreign host', { Host: 'other.example' }],
    [403, 'a host that starts like ours', { Host: 'localhost.other.example:9870' }],
    [403, 'another origin', { Origin: 'http://other.example' }],
    [403, 'another port of this machine', { Origin: 'http://localhost:1' }],
    [403, 'a hidden origin', { Origin: 'null' }],
    [403, 'the same site', { 'Sec-Fetch-Site': 'same-site' }],
    [403, 'a link', link],
    [200, 'a tunnel', { Host: 'LOCALHOST:1234' }],
    [200, 'an address', { Host: '[::1]:1234' }],
    [200, 'our own page', { Host: 'localhost:1', Origin: 'http://localhost:1', 'Sec-Fetch-Site': 'same-origin' }],
    [200, 'the address bar', { 'Sec-Fetch-Site': 'none' }],
  ])('%i for a listing asked for by %s', async (status, _, headers) => {
    expect((await call('GET /?op=LISTSTATUS', { headers })).status).toBe(status);
  });

  test('another site may link to a page, but not frame it, nor link to data by another spelling', async () => {
    expect((await send('GET', `${server()}/files/`, { headers: link })).status).toBe(200);
    expect((await send('GET', server(), { headers: { ...link, 'Sec-Fetch-Dest': 'iframe' } })).status).toBe(403);
    expect((await send('GET', `${server()}/%77ebhdfs/v1/?op=LISTSTATUS`, { headers: link })).status).toBe(403);
  });
});

test('an upload and a download outlive the death of a DataNode', async () => {
  const cluster = await ownCluster({
    only: 'storage',
    workers: 3,
    properties: { 'dfs.client.read.shortcircuit': 'false' },
  });
  const server = cluster.env.HOWDAH_WEB_URL;
  const nodes = (await cluster.daemons()).filter(({ name }) => name === 'DataNode');
  const content = randomBytes(8 * MIB);
  const upload = begin(server, 'PUT /f?op=CREATE');
  upload.write(content.subarray(0, 4 * MIB));
  await eventually(() => expect(blockFilesIn(nodes[0].dataDir)).toHaveLength(1));
  process.kill(nodes[0].pid, 'SIGKILL');
  const [{ statusCode }] = await once(upload.end(content.subarray(4 * MIB)), 'response');
  expect(statusCode).toBe(201);
  await expectContent(new Dfs(await cluster.connect()), '/f', content);

  process.kill(nodes[1].pid, 'SIGKILL');
  expect((await webHdfs(server, 'GET /f?op=OPEN')).bytes.equals(content)).toBe(true);
});
