import { once } from 'node:events';
import { connect as connectHttp2 } from 'node:http2';
import { createServer } from 'node:net';
import * as grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { deferred, HowdahError, installedPath, MIB } from '#base';
import {
  Authority,
  Channels,
  DaemonService,
  JobTrackerService,
  NameNodeService,
  retrying,
  RpcServer,
  TaskTrackerService,
} from './index.ts';

const authority = new Authority(Buffer.from('secret'), 'owner');
const as = (identity, actAs?) => ({ credential: authority.issue(identity), actAs });
const OWNER = as({ kind: 'user', user: 'owner' });
const WHO = { GetHealth: (_, caller) => ({ ready: true, reason: JSON.stringify(caller) }) };

async function serve(service, handlers, port = 0) {
  const server = new RpcServer(authority, { debug() {}, error() {} }).add(service, handlers);
  const address = await server.listen(port);
  const channels = new Channels();
  onTestFinished(() => {
    channels.close();
    server.close();
  });
  return { server, address, client: (caller = OWNER) => channels.client(service, address, caller) };
}

describe('identity', () => {
  const attempt = { kind: 'attempt', user: 'owner', jobId: 'j', attemptId: 'a' };
  const forged = `${Buffer.from('{"kind":"user","user":"owner"}').toString('base64url')}.${as({ kind: 'user', user: 'ada' }).credential.split('.')[1]}`;

  test.each([
    { story: 'a task is itself', caller: as(attempt), seen: attempt },
    {
      story: 'the owner may act for another',
      caller: as({ kind: 'user', user: 'owner' }, 'zoë'),
      seen: { user: 'zoë' },
    },
    {
      story: 'so may the JobTracker',
      caller: as({ kind: 'daemon', role: 'jobtracker' }, 'ada'),
      seen: { user: 'ada' },
    },
    {
      story: 'a user may not',
      caller: as({ kind: 'user', user: 'ada' }, 'owner'),
      seen: { code: 'PERMISSION_DENIED' },
    },
    { story: "nor may the owner's task", caller: as(attempt, 'ada'), seen: { code: 'PERMISSION_DENIED' } },
    {
      story: 'nor may a DataNode',
      caller: as({ kind: 'daemon', role: 'datanode' }, 'ada'),
      seen: { code: 'PERMISSION_DENIED' },
    },
    { story: 'changed claims are refused', caller: { credential: forged }, seen: { code: 'UNAUTHENTICATED' } },
    {
      story: 'a token for another purpose is refused',
      caller: { credential: authority.seal('grant', { kind: 'user', user: 'owner' }) },
      seen: { code: 'UNAUTHENTICATED' },
    },
    {
      story: "another cluster's credential is refused",
      caller: { credential: new Authority(Buffer.from('other'), 'owner').issue(attempt) },
      seen: { code: 'UNAUTHENTICATED' },
    },
  ])('$story', async ({ caller, seen }) => {
    const { client } = await serve(DaemonService, WHO);
    expect(
      await client(caller)
        .call('GetHealth', {})
        .then(
          ({ reason }) => JSON.parse(reason),
          (error) => error,
        ),
    ).toMatchObject(seen);
  });

  test('a stock client built from proto/ is understood, and refused without a credential', async () => {
    const { address } = await serve(DaemonService, WHO);
    const { howdah } = grpc.loadPackageDefinition(loadSync(installedPath('proto/daemon.proto')));
    const stock = new howdah.Daemon(address, grpc.credentials.createInsecure());
    onTestFinished(() => stock.close());
    const ask = (headers) =>
      new Promise((resolve) =>
        stock.GetHealth({}, grpc.Metadata.fromHttp2Headers(headers), (error, reply) => resolve(error ?? reply)),
      );
    expect(await ask({ 'howdah-credential': OWNER.credential })).toMatchObject({ ready: true });
    expect(await ask({})).toMatchObject({ code: grpc.status.UNAUTHENTICATED });
  });
});

test('a fault keeps its code, words and path, even after part of a stream', async () => {
  const { client } = await serve(TaskTrackerService, {
    async *FetchSegments() {
      yield { mapAttemptId: 'first' };
      throw new HowdahError('NOT_EMPTY', 'naïve\nwords', { path: '/é' });
    },
  });
  const drain = async () => {
    for await (const piece of client().stream('FetchSegments', {})) expect(piece.mapAttemptId).toBe('first');
  };
  await expect(drain()).rejects.toMatchObject({ code: 'NOT_EMPTY', message: 'naïve\nwords', path: '/é' });
});

test('a sender that fails cancels the call, and gets its own error back', async () => {
  const [heard, ending] = [deferred(), deferred()];
  const { client } = await serve(JobTrackerService, {
    async *Serve(reports, _, ended) {
      ended.addEventListener('abort', () => ending.resolve(ended.aborted));
      await reports[Symbol.asyncIterator]().next();
      heard.resolve();
      await ending.promise;
      yield {};
    },
  });
  async function* reports() {
    yield {};
    await heard.promise;
    throw new Error('the disk broke');
  }
  await expect(client().exchange('Serve', reports()).next()).rejects.toThrow('the disk broke');
  expect(await ending.promise).toBe(true);
});

describe('concurrent calls to the NameNode', () => {
  const stat = (client, path) =>
    client.call('Stat', { path }).then(
      ({ status }) => status.name,
      (error) => error,
    );
  const paths = (count) => Array.from({ length: count }, (_, index) => `/${index}`);

  test('share a few gRPC calls, and each gets its own answer or fault', async () => {
    const { client } = await serve(NameNodeService, {
      Stat({ path }, { user }) {
        if (path === '/7') throw new HowdahError('NOT_FOUND', 'naïve', { path });
        return { status: { name: `${user} ${path}`, owner: 'x'.repeat(MIB / 8) } };
      },
    });
    const authenticate = vi.spyOn(authority, 'authenticate');
    onTestFinished(() => authenticate.mockRestore());
    const ada = client({ ...OWNER, actAs: 'ada' });
    expect(await Promise.all(paths(100).map((path) => stat(ada, path)))).toMatchObject(
      paths(100).map((path) => (path === '/7' ? { code: 'NOT_FOUND', message: 'naïve', path } : `ada ${path}`)),
    );
    // The first alone, then 64, then 35.
    expect(authenticate).toHaveBeenCalledTimes(3);
  });

  test('are each refused without a good credential', async () => {
    const Stat = vi.fn();
    const stranger = (await serve(NameNodeService, { Stat })).client({ credential: 'none' });
    expect(await Promise.all(paths(3).map((path) => stat(stranger, path)))).toMatchObject(
      paths(3).map(() => ({ code: 'UNAUTHENTICATED' })),
    );
    expect(Stat).not.toHaveBeenCalled();
  });

  test('do not wait for a slow one, which alone fails when the server goes', async () => {
    const { server, client } = await serve(NameNodeService, {
      Stat: ({ path }) => (path === '/1' ? deferred().promise : { status: { name: path } }),
    });
    const owner = client();
    const [first, slow, last] = paths(3).map((path) => stat(owner, path));
    expect([await first, await last]).toEqual(['/0', '/2']);
    server.close();
    expect(await slow).toMatchObject({ code: 'UNAVAILABLE' });
  });

  test('time out like a lone call', async () => {
    const heard = vi.fn(() => deferred().promise);
    const owner = (await serve(NameNodeService, { Stat: heard })).client();
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const answers = Promise.all(paths(3).map((path) => stat(owner, path)));
    while (heard.mock.calls.length < 3) await new Promise(setImmediate);
    vi.advanceTimersByTime(16_000);
    expect(await answers).toMatchObject(paths(3).map(() => ({ code: 'TIMED_OUT' })));
  });
});

describe('traps in grpc-js', () => {
  test('the server offers a wide window for streams and for the connection', async () => {
    const { address } = await serve(DaemonService, WHO);
    const session = connectHttp2(`http://${address}`);
    onTestFinished(() => session.destroy());
    const [settings] = await once(session, 'remoteSettings');
    expect(settings.initialWindowSize).toBe(2 * MIB);
    await vi.waitFor(() => expect(session.state.remoteWindowSize).toBe(2 * MIB));
  });

  test('a reader that stops holds the sender back', async () => {
    let sent = 0;
    const { client } = await serve(TaskTrackerService, {
      async *FetchSegments({ partition: pieces }) {
        for (let i = 0; i < pieces; i++, sent++) yield { data: Buffer.alloc(MIB / 4) };
      },
    });
    const stalled = client().stream('FetchSegments', { partition: 100_000 });
    await stalled.next();
    // A whole other stream passes meanwhile, which gives the first every chance to run ahead.
    let received = 0;
    for await (const _ of client().stream('FetchSegments', { partition: 400 })) received++;
    expect(sent - received).toBeLessThan(100);
    await stalled.return();
  });

  test('calls and streams to a peer that says nothing time out', async () => {
    const frozen = createServer(() => undefined).listen(0, '127.0.0.1');
    await once(frozen, 'listening');
    const channels = new Channels();
    onTestFinished(() => {
      channels.close();
      frozen.close();
    });
    const address = `127.0.0.1:${frozen.address().port}`;
    await expect(channels.client(DaemonService, address, OWNER).call('GetHealth', {}, 100)).rejects.toMatchObject({
      code: 'TIMED_OUT',
    });
    const stream = channels
      .client(TaskTrackerService, address, OWNER)
      .stream('FetchSegments', {}, { stallTimeoutMs: 100 });
    await expect(stream.next()).rejects.toMatchObject({ code: 'TIMED_OUT' });
  });

  test('a daemon that comes back is reached by the very next call', async () => {
    const { server, address, client } = await serve(DaemonService, WHO);
    server.close();
    await expect(retrying(() => client().call('GetHealth', {}), { patienceMs: 200 })).rejects.toThrow(
      `Cannot reach the daemon at ${address}`,
    );
    await serve(DaemonService, WHO, Number(address.split(':')[1]));
    expect(await client().call('GetHealth', {})).toMatchObject({ ready: true });
  });

  test('a proxy in the environment is not used', async () => {
    vi.stubEnv('http_proxy', 'http://127.0.0.1:1');
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(await (await serve(DaemonService, WHO)).client().call('GetHealth', {})).toMatchObject({ ready: true });
  });
});
