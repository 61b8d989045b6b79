import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Dfs, JobClient } from '#client';
import { connect, membershipCalls } from '#cluster';
import { JobTrackerService, MembershipService, NameNodeLinkService } from '#rpc';
import { eventually, jobModule } from '../support/jobs.ts';
import { loopbackHomes, tokenIn } from '../support/joined-homes.ts';

const homes = loopbackHomes();
const master = homes.home('master');
const admin = (...args) => master.succeed(['admin', ...args]);

beforeAll(() => master.init());
afterAll(() => homes.close());

async function connectionOf(home) {
  const connection = await connect({ home: home.root });
  onTestFinished(() => connection.channels.close());
  return connection;
}

async function newUser(name, ...options) {
  const home = homes.home(name);
  await home.join(await admin('user', 'add', name, ...options));
  return home;
}

async function overHttps(token?) {
  const url = `https://localhost:${master.read('cluster.json').ports.web}/webhdfs/v1/?op=GETHOMEDIRECTORY`;
  const headers = token && { Authorization: `Bearer ${token.trim()}` };
  const [response] = await once(https.get(url, { ca: readFileSync(join(master.root, 'ca.pem')), headers }), 'response');
  return `${response.statusCode} ${await text(response)}`;
}

test('a roster gives each user a credential, groups, a private home and a quota', async () => {
  const roster = join(homes.directory, 'class.csv');
  writeFileSync(roster, 'username,groups,quota\r\nada,staff,\r\nalan,students,none\r\nzoë,staff,\r\n');
  const [, ...commands] = (await admin('user', 'add', '--roster', roster, '--quota', '1m')).trim().split('\n');
  expect(await admin('user', 'list')).toMatch(/ada +staff +1 MiB +no\nalan +students +- +no\nzoë +staff/);
  const [ada, alan, zoe] = await Promise.all(
    commands.map(async (command, index) => {
      const home = homes.home(`pupil-${index}`);
      await home.join(command);
      return new Dfs(await connectionOf(home));
    }),
  );

  await alan.writeFile('notes', 'mine');
  await expect(ada.readFile('/user/alan/notes')).rejects.toThrow('Permission denied: user=ada');
  await expect(ada.writeFile('large', Buffer.alloc(2 ** 21))).rejects.toMatchObject({ code: 'QUOTA_EXCEEDED' });
  await ada.writeFile('/tmp/for-staff', 'ours', { mode: 0o640 });
  await homes.home('pupil-0').succeed(['fs', '-chgrp', 'staff', '/tmp/for-staff']);
  expect(String(await zoe.readFile('/tmp/for-staff'))).toBe('ours');
  await expect(alan.readFile('/tmp/for-staff')).rejects.toMatchObject({ code: 'PERMISSION_DENIED' });

  writeFileSync(roster, 'grace\n../root\n');
  expect(await master.refusal(['admin', 'user', 'add', '--roster', roster])).toContain('"../root" cannot name a user');
  expect(await admin('user', 'list')).not.toContain('grace');
});

test("a user's credential passes neither as a daemon's nor as the owner's", async () => {
  const connection = await connectionOf(await newUser('mallory', '--groups', 'supergroup'));
  const { channels, addresses, caller } = connection;
  const namenode = (service, as = caller) => channels.client(service, addresses.namenode, as);
  const calls = [
    namenode(NameNodeLinkService).stream('Follow', {}).next(),
    namenode(NameNodeLinkService).exchange('Attend', []).next(),
    channels.client(JobTrackerService, addresses.jobtracker, caller).exchange('Serve', []).next(),
    namenode(MembershipService).call('Certify', { daemon: { role: 'datanode' } }),
    namenode(MembershipService).stream('FollowRoll', { role: 'datanode' }).next(),
    namenode(MembershipService).call('InviteHost', { lifetimeMs: 1000 }),
    namenode(MembershipService).call('AddUsers', { users: [{ name: 'mallory', maySubmit: true, trusted: true }] }),
    namenode(MembershipService, { ...caller, actAs: userInfo().username }).call('ListMembers', {}),
  ];
  const codes = (await Promise.allSettled(calls)).map(({ reason }) => reason?.code);
  expect(codes).toEqual(calls.map(() => 'PERMISSION_DENIED'));
});

test('a sign-in token expires, and cannot be made to last', async () => {
  const connection = await connectionOf(master);
  const issue = (credential, lifetimeMs) =>
    membershipCalls({ ...connection, caller: { credential } })('IssueToken', { lifetimeMs });
  const first = await issue(connection.caller.credential, 60_000);
  expect((await issue(first.token, 3_600_000)).expiresMs).toBe(first.expiresMs);
  await expect(
    membershipCalls({ ...connection, caller: { credential: first.token } })('InviteHost', {}),
  ).rejects.toThrow('not with a sign-in token');
  expect(await overHttps(first.token)).toMatch(/^200/);
  expect(await overHttps((await issue(first.token, 0)).token)).toMatch(/^401.*The token expired/);
  expect(await overHttps()).toMatch(/^401.*howdah token/);
});

test.each(['http', 'https'])('a large file passes through the one port by %s', async (scheme) => {
  const headers = { Authorization: `Bearer ${(await master.succeed(['token'])).trim()}` };
  const options = { headers, ca: readFileSync(join(master.root, 'ca.pem')) };
  const send = async (url, method, body?) => {
    const [response] = await once(
      { http, https }[scheme].request(url, { ...options, method, agent: false }).end(body),
      'response',
    );
    return { next: response.headers.location, body: await buffer(response) };
  };
  const file = `${scheme}://localhost:${master.read('cluster.json').ports.web}/webhdfs/v1/tmp/${scheme}`;
  const content = randomBytes(8 * 2 ** 20);
  await send((await send(`${file}?op=CREATE`, 'PUT')).next, 'PUT', content);
  const opened = await send(`${file}?op=OPEN`, 'GET');
  expect((opened.next ? await send(opened.next, 'GET') : opened).body.equals(content)).toBe(true);
});

test('submitting takes the right and the consent, and a removal ends everything, for good', async () => {
  const eve = await newUser('eve');
  const running = join(homes.directory, 'running');
  const job = jobModule(`job({ async map() {
    (await import('node:fs')).writeFileSync(${JSON.stringify(running)}, JSON.stringify(process.env));
    await new Promise(() => setInterval(() => {}, 1000));
  } })`);
  await new Dfs(await connectionOf(eve)).writeFile('in', 'line\n');
  expect(await eve.refusal(['run', job, 'in', 'out'])).toContain('The user eve may not submit jobs');
  expect(await master.refusal(['admin', 'user', 'add', 'eve', '--submit'])).toContain('not isolated on master');
  const invitation = await admin('user', 'add', 'eve', '--submit', '--trust');
  const token = await eve.succeed(['token']);
  expect(await overHttps(token)).toBe('200 {"Path":"/user/eve"}');
  const run = eve.refusal(['run', job, 'in', 'out']);
  const environment = await eventually(() => JSON.parse(readFileSync(running, 'utf8')));
  const taskCredential = JSON.parse(readFileSync(environment.HOWDAH_TASK_CONNECTION, 'utf8')).caller.credential;

  const { secret, certificateAuthority } = master.read('identity.json');
  const logs = readdirSync(join(master.root, 'logs')).map((name) => join(master.root, 'logs', name));
  const processes = (await master.daemons()).flatMap(({ pid }) => [`/proc/${pid}/cmdline`, `/proc/${pid}/environ`]);
  const visible = [running, ...logs, ...processes].map((path) => readFileSync(path, 'utf8')).join();
  const credentials = [token, taskCredential, ...[eve, master].map((home) => home.read('credential.json').credential)];
  const secrets = [secret, certificateAuthority.key.split('\n')[2], tokenIn(invitation).split('.')[3]];
  secrets.push(...credentials.map((credential) => credential.split('.')[1]));
  expect(secrets.filter((each) => visible.includes(each))).toEqual([]);

  await admin('user', 'remove', 'eve');
  expect(await run).toContain('The user eve has been removed');
  const jobs = new JobClient(await connectionOf(master));
  await eventually(async () => expect(await jobs.list()).toMatchObject([{ user: 'eve', state: 'KILLED' }]));

  await admin('user', 'add', 'eve');
  await master.succeed(['stop']);
  await master.succeed(['start']);
  const connection = await connectionOf(eve);
  await expect(new Dfs(connection).stat('in')).rejects.toThrow('has been removed');
  await expect(new JobClient(connection).list()).rejects.toThrow('has been removed');
  await expect(new JobClient({ ...connection, caller: { credential: taskCredential } }).list()).rejects.toThrow(
    'removed',
  );
  expect(await overHttps(token)).toMatch(/^401.*has been removed/);
  expect(await eve.refusal(['join', master.address()], { input: tokenIn(invitation) })).toContain('has been removed');
  await eve.join(await admin('user', 'add', 'eve'));
  expect(await eve.succeed(['fs', '-cat', 'in'])).toBe('line\n');
});

test("a client's own gateway takes its account for its user", async () => {
  const laptop = await newUser('grace');
  await laptop.succeed(['start']);
  const url = `http://localhost:${laptop.read('cluster.json').ports.web}/webhdfs/v1/?op=GETHOMEDIRECTORY&user.name=root`;
  expect(await (await fetch(url)).json()).toEqual({ Path: '/user/grace' });
});
