import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createCertificateAuthority, issueCertificate } from '../../packages/cluster/network/certificates.ts';
import { shownTo } from '../../packages/rpc/authority.ts';
import { BatchService } from '../../packages/rpc/contracts.ts';
import {
  areCompatible,
  Authority,
  CERTIFIED_NAMES,
  Channels,
  DaemonService,
  JoiningService,
  LiveCertificate,
  MembershipService,
  Roll,
  RpcServer,
} from '#rpc';

const signing = generateKeyPairSync('ed25519');
const roll = new Roll();
const masters = new Authority(randomBytes(32), 'owner', { ...signing, roll });
const worker = new Authority(randomBytes(32), 'owner', { publicKey: signing.publicKey, roll });
const ours = await createCertificateAuthority('ours');

const OWNER = masters.issue({ kind: 'user', user: 'owner' });
const HEALTHY = { GetHealth: () => ({ ready: true, reason: '' }) };
const CHARTER = { GetCharter: () => ({ owner: 'owner' }) };

async function certify({ issuer = ours, names = Object.values(CERTIFIED_NAMES), lifetimeMs = 60_000 } = {}, keys) {
  const publicKey = keys.publicKey.export({ type: 'spki', format: 'der' });
  return issueCertificate(issuer, { publicKey, host: 'host', names, lifetimeMs });
}

async function serve(authority, order?) {
  const keys = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = keys.privateKey.export({ type: 'pkcs8', format: 'pem' });
  const certificate = new LiveCertificate(key, await certify(order, keys));
  const network = { bindHost: '127.0.0.1', advertisedHost: '127.0.0.1', certificate };
  const server = new RpcServer(authority, { debug() {}, error() {} }, network);
  const channels = new Channels({ trust: ours.certificate });
  onTestFinished(() => [channels, server].forEach((each) => each.close()));
  return {
    renew: async () => certificate.renew(await certify({}, keys)),
    async open(...services) {
      for (const [service, handlers] of services) server.add(service, handlers);
      const address = await server.listen(0);
      return (service, credential = OWNER) => channels.client(service, address, { credential });
    },
  };
}

describe('certificates', () => {
  test.each([
    ["another cluster's", { issuer: undefined }],
    ["a worker's", { names: [CERTIFIED_NAMES.hosts] }],
  ])('a server with %s does not get a call that is meant for the masters', async (_, order) => {
    const issuer = 'issuer' in order ? await createCertificateAuthority('theirs') : ours;
    const authenticate = vi.fn();
    const client = await (await serve({ authenticate }, { ...order, issuer })).open([MembershipService, CHARTER]);
    await expect(client(MembershipService).call('GetCharter', {})).rejects.toThrow(/certificate|altnames/);
    expect(authenticate).not.toHaveBeenCalled();
  });

  test('one that has expired is refused, until the running server is given another', async () => {
    const server = await serve(worker, { lifetimeMs: -5000 });
    const client = await server.open([DaemonService, HEALTHY]);
    await expect(client(DaemonService).call('GetHealth', {})).rejects.toThrow('certificate has expired');
    await server.renew();
    await expect(client(DaemonService).call('GetHealth', {})).resolves.toMatchObject({ ready: true });
  });
});

describe('a stolen worker', () => {
  test('cannot use at the masters what a caller has shown it', async () => {
    const authenticate = vi.fn(worker.authenticate.bind(worker));
    await (await (await serve({ authenticate })).open([DaemonService, HEALTHY]))(DaemonService).call('GetHealth', {});
    const [[seen]] = authenticate.mock.calls;
    const client = await (await serve(masters)).open([MembershipService, CHARTER]);
    await expect(client(MembershipService).call('GetCharter', {})).resolves.toMatchObject({ owner: 'owner' });
    await expect(client(MembershipService, seen).call('GetCharter', {})).rejects.toMatchObject({
      code: 'UNAUTHENTICATED',
    });
  });

  test('can seal nothing that another host believes', () => {
    const other = new Authority(randomBytes(32), 'owner', { publicKey: signing.publicKey });
    const claims = { blockId: 1 };
    expect(other.unseal('block', masters.seal('block', claims))).toEqual(claims);
    const [body] = worker.seal('block', { blockId: 2 }).split('.');
    const [, , signature] = masters.seal('block', claims).split('.');
    for (const token of [worker.seal('block', claims), `${body}..${signature}`]) {
      for (const judge of [other, masters]) expect(judge.unseal('block', token, 'hosts')).toBeUndefined();
    }
    expect(() => other.authenticate(shownTo('hosts', masters.seal('block', claims)))).toThrow('another cluster');
  });
});

describe('tokens', () => {
  const ada = { kind: 'user', user: 'ada' };

  test('an invitation is no credential, nor the other way round, even in a batch', async () => {
    const Join = vi.fn(() => ({}));
    const client = await (await serve(masters)).open([JoiningService, { Join }], [DaemonService, HEALTHY]);
    const invitation = masters.invite({ ...ada, expiresMs: Date.now() + 60_000 });
    await expect(client(DaemonService, invitation).call('GetHealth', {})).rejects.toThrow('another cluster');
    await expect(client(JoiningService).call('Join', {})).rejects.toThrow('no token to join');
    const calls = [{ path: '/howdah.Joining/Join', request: Buffer.alloc(0) }];
    for await (const { replies } of client(BatchService).stream('Carry', { calls })) {
      expect(replies[0].fault.toString()).toContain('UNSUPPORTED');
    }
    expect(Join).not.toHaveBeenCalled();
    await client(JoiningService, invitation).call('Join', {});
    expect(Join).toHaveBeenCalledWith(expect.anything(), expect.objectContaining(ada));
  });

  test('a removal ends the streams that are open', async () => {
    roll.replace({ hostIds: [], users: [{ name: 'ada', id: 'one' }] });
    const handlers = {
      async *FollowRoll(_, __, ended) {
        yield {};
        await once(ended, 'abort');
      },
    };
    const client = await (await serve(masters)).open([MembershipService, handlers]);
    const stream = client(MembershipService, masters.issue({ ...ada, memberId: 'one' })).stream('FollowRoll', {});
    await stream.next();
    roll.replace({ hostIds: [], users: [{ name: 'ada', id: 'two' }] });
    await expect(stream.next()).rejects.toThrow('The user ada has been removed');
  });
});

test.each([
  ['0.1.0', '0.1.9', true],
  ['0.1.0', '0.10.0', false],
  ['1.0.0', '1.7.2-rc.1', true],
  ['1.0.0', '10.0.0', false],
  ['0.1.0', '1.1.0', false],
])('%s and %s work together: %s', (one, other, expected) => {
  expect(areCompatible(one, other)).toBe(expected);
});
