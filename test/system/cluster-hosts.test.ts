import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect as connectTls } from 'node:tls';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { installedPath } from '#base';
import { connect } from '#cluster';
import { howdahVersion, NameNodeLinkService, NameNodeService } from '#rpc';
import { eventually } from '../support/jobs.ts';
import { loopbackHomes, tokenIn } from '../support/joined-homes.ts';

const QUICK = ['-Ddfs.heartbeat.interval=200ms', '-Dhowdah.datanode.dead-after=5s'];

function ownHomes() {
  const homes = loopbackHomes();
  onTestFinished(() => homes.close());
  return homes;
}

const allReady = (home, count) =>
  eventually(async () =>
    expect((await home.daemons('--cluster')).map(({ health }) => health.ready)).toEqual(Array(count).fill(true)),
  );

describe('joining', () => {
  const homes = loopbackHomes();
  const master = homes.home('master');
  const invite = (...args) => master.succeed(['admin', 'host', 'invite', ...args]);
  const refusal = (home, printed, ...args) =>
    home.refusal(['join', master.address(), '--ports=auto', '--no-start', ...args], { input: printed });

  beforeAll(() => master.init('--workers=0', '-Ddfs.replication=1', '-Dfs.s3a.secret.key=hush', ...QUICK));
  afterAll(() => homes.close());

  test("a token that is another cluster's, expired, altered or cut short joins nothing", async () => {
    const newcomer = homes.home('newcomer');
    const foreign = tokenIn(await homes.home('other').init('--no-start'));
    expect(await refusal(newcomer, foreign)).toContain('is not the cluster that made this token');
    expect(await refusal(newcomer, tokenIn(await invite('--expires=1ms')))).toContain('The token expired');
    const [prefix, fingerprint, claims, mac] = tokenIn(await invite()).split('.');
    const promoted = Buffer.from(claims, 'base64url').toString().replace('"host"', '"secondarynamenode"');
    const altered = [prefix, fingerprint, Buffer.from(promoted).toString('base64url'), mac].join('.');
    expect(await refusal(newcomer, altered)).toContain('no token to join this cluster');
    expect(await refusal(newcomer, foreign.slice(0, -1))).toContain('check that you copied all of it');
    expect(await refusal(newcomer, tokenIn(await invite()), '--name=master')).toContain(
      'already has a host named master',
    );
    expect(await refusal(homes.home('other'), foreign)).toContain('has a cluster of its own');
    expect(existsSync(join(newcomer.root, 'cluster.json'))).toBe(false);
  });

  test('a worker gets the shared settings and no powers, and loses what it has when it is removed', async () => {
    const worker = homes.home('worker');
    const printed = await invite();
    await worker.join(printed, '--rack=/east', '--address=127.0.0.2');
    await worker.join(printed);
    expect(await master.succeed(['admin', 'report'])).toMatch(/Name: 127\.0\.0\.2:\d+[^]*Rack: \/east/);
    expect(worker.read('charter.json').properties).toMatchObject({ 'dfs.replication': '1' });
    expect(JSON.stringify(worker.read('charter.json'))).not.toContain('hush');
    expect(existsSync(join(worker.root, 'identity.json'))).toBe(false);
    expect(await worker.refusal(['fs', '-ls', '/'])).toContain("has only its daemons' credentials");
    const web = `http://localhost:${worker.read('cluster.json').ports.web}`;
    expect((await fetch(`${web}/webhdfs/v1/?op=LISTSTATUS`)).status).toBe(401);

    const { channels, addresses, user } = await connect({ home: master.root });
    onTestFinished(() => channels.close());
    const credentials = Object.values(worker.read('host.json').credentials);
    const outcomes = async () => {
      const calls = credentials.flatMap((credential) => [
        channels.client(NameNodeService, addresses.namenode, { credential }).call('Stat', { path: '/' }),
        channels.client(NameNodeService, addresses.namenode, { credential, actAs: user }).call('Stat', { path: '/' }),
        channels.client(NameNodeLinkService, addresses.namenode, { credential }).stream('Follow', {}).next(),
      ]);
      return [...new Set((await Promise.allSettled(calls)).map(({ reason }) => reason?.code))];
    };
    expect(await outcomes()).toEqual(['PERMISSION_DENIED']);
    const link = channels.client(NameNodeLinkService, addresses.namenode, {
      credential: worker.read('host.json').credentials.datanode,
    });
    const hello = { location: { uuid: 'any', host: 'master' } };
    await expect(link.exchange('Attend', [{ hello }]).next()).rejects.toThrow(
      'may not pass for the DataNode of master',
    );

    await master.succeed(['fs', '-put', '-', 'kept'], { input: 'only here' });
    expect(await master.refusal(['admin', 'host', 'remove', 'worker'])).toContain('No other DataNode could take');
    await master.succeed(['admin', 'host', 'remove', 'worker', '--force']);
    expect(await outcomes()).toEqual(['UNAUTHENTICATED']);
    expect(await master.succeed(['admin', 'report'])).toContain('Dead datanodes (1)');
    await eventually(async () => expect(await worker.succeed(['jps'])).toBe(''));
    expect(await worker.refusal(['start'])).toContain('worker has been removed from the cluster');
    expect(await refusal(worker, tokenIn(printed))).toContain('The token is void');

    await worker.join(await invite());
    expect(await master.succeed(['fs', '-cat', 'kept'])).toBe('only here');
    await homes.home('successor').join(await invite());
    await master.succeed(['admin', 'host', 'remove', 'worker']);
    expect(await master.succeed(['fs', '-cat', 'kept'])).toBe('only here');
    await homes.home('successor').succeed(['stop']);
  });

  test('a daemon of an incompatible release is refused by name', async () => {
    const installation = join(homes.directory, 'future');
    cpSync(installedPath('dist'), join(installation, 'dist'), { recursive: true });
    symlinkSync(installedPath('node_modules'), join(installation, 'node_modules'));
    writeFileSync(join(installation, 'package.json'), '{ "type": "module", "version": "99.0.0" }');
    const worker = homes.home('upgraded');
    await worker.join(await invite(), '--no-start');
    expect((await worker.run(['datanode'], {}, join(installation, 'dist/howdah.js'))).stderr).toContain(
      `The datanode of upgraded has Howdah 99.0.0, which cannot work with the Howdah ${howdahVersion()} of the NameNode on 127.0.0.1.`,
    );
  });

  test('a worker that does not isolate tasks stays out while a submitter is not trusted', async () => {
    await master.succeed(['admin', 'user', 'add', 'ada', '--submit']);
    expect(await homes.home('successor').refusal(['tasktracker'])).toContain(
      'The TaskTracker of successor does not isolate tasks, and ada may submit jobs.',
    );
  });
});

test.each(['howdah.bind.address=0.0.0.0', 'howdah.gateway.plain.networks=192.0.2.0/24'])(
  'a local cluster refuses %s',
  async (setting) => {
    const refusal = await ownHomes().home('local').refusal(['start', '--ports=auto', '-D', setting]);
    expect(refusal).toContain('a local cluster listens only on loopback');
  },
);

test('a local cluster is opened, renews its certificates, comes up in any order, and moves its masters twice', async () => {
  const homes = ownHomes();
  const [master, second, spare] = ['master', 'second', 'spare'].map(homes.home);
  await master.succeed(['start', '--ports=auto', '--only=storage', ...QUICK]);
  await master.succeed(['fs', '-put', '-', '/old'], { input: 'from before' });
  expect(await master.refusal(['admin', 'user', 'list'])).toContain('This cluster is local');
  expect(await master.refusal(['init', '--address=localhost'])).toContain('The cluster is running');
  await master.succeed(['stop']);
  await master.init('-Dhowdah.certificate.lifetime=6s');
  await second.join(await master.succeed(['admin', 'host', 'invite', '--secondary']));
  await master.succeed(['fs', '-setrep', '-w', '2', '/old']);
  const laptop = homes.home('laptop');
  await laptop.join(await master.succeed(['admin', 'user', 'add', 'ada']));

  const expiryAt = async ({ address }) => {
    const [host, port] = address.split(':');
    const ca = readFileSync(join(laptop.root, 'ca.pem'));
    const socket = connectTls({ host, port, ca, servername: 'host.howdah.invalid', ALPNProtocols: ['h2'] });
    await once(socket, 'secureConnect');
    const { valid_to } = socket.getPeerCertificate();
    socket.destroy();
    return Date.parse(valid_to);
  };
  const daemons = await laptop.daemons('--cluster');
  const expiries = await Promise.all(daemons.map(expiryAt));
  await eventually(async () => {
    for (const [index, daemon] of daemons.entries()) expect(await expiryAt(daemon)).toBeGreaterThan(expiries[index]);
  });

  await Promise.all([master, second].map((home) => home.succeed(['stop'])));
  const supervisor = spawn(process.execPath, [installedPath('dist/howdah.js'), 'start', '--foreground'], {
    env: second.env,
    stdio: 'ignore',
  });
  onTestFinished(() => void supervisor.kill());
  const waiting = { health: { reason: expect.stringContaining('Cannot reach the NameNode') } };
  await eventually(async () => expect(await second.daemons()).toMatchObject(Array(4).fill(waiting)));
  await master.succeed(['start', '-Dhowdah.certificate.lifetime=']);
  await allReady(laptop, 10);
  expect(await second.refusal(['admin', 'restore'])).toContain('The NameNode is running');
  await laptop.succeed(['fs', '-mkdir', 'latest']);
  supervisor.kill();
  expect(await once(supervisor, 'exit')).toEqual([0, null]);
  expect(await second.succeed(['jps'])).toBe('');

  await master.succeed(['stop']);
  expect(await second.succeed(['admin', 'restore', '--address=localhost'])).toContain('now runs the masters');
  await laptop.succeed(['join', second.address()]);
  expect(await laptop.succeed(['fs', '-cat', '/old'])).toBe('from before');
  await allReady(laptop, 6);

  const backup = join(homes.directory, 'backup');
  await second.succeed(['admin', 'backup', backup]);
  await second.succeed(['stop']);
  await spare.succeed(['admin', 'restore', '--from', backup, '--address=localhost']);
  await laptop.succeed(['join', spare.address()]);
  expect(await laptop.succeed(['fs', '-ls'])).toContain('latest');
}, 240_000);
