import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { identifyProcess } from '#base';
import { JobClient } from '#client';
import { ownCluster, unusedHome } from '../support/clusters.ts';
import { eventually, inBackground, jobIdIn, jobModule, upload } from '../support/jobs.ts';

const AUTO = ['start', '--ports', 'auto'];
const gone = (pid) => vi.waitFor(() => expect(identifyProcess(pid)).toBeUndefined(), { timeout: 30_000 });

/** Someone else's server, which counts who calls. */
async function stranger(port = 0) {
  const seen = { calls: 0, port };
  const server = createServer((socket) => {
    seen.calls++;
    socket.destroy();
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  seen.port = server.address().port;
  return seen;
}

test('a cluster starts from nothing, and keeps its files, workers and ports across a stop', async () => {
  const home = unusedHome();
  expect(await home.run([...AUTO, '--workers', '2'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('2 DataNodes'),
  });
  expect((await home.run(['jps'])).stdout.replace(/^\d+ /gm, '')).toBe(
    'NameNode\nSecondaryNameNode\nDataNode\nDataNode\nJobTracker\nTaskTracker\nTaskTracker\nGateway\n',
  );
  const before = await home.daemons();
  expect(before.filter(({ health }) => !health.ready)).toEqual([]);
  expect((await home.run(['fs', '-put', '-', 'kept'], { input: 'data' })).code).toBe(0);

  expect((await home.run(['stop'])).code).toBe(0);
  expect(before.filter(({ pid }) => identifyProcess(pid))).toEqual([]);
  expect(await home.run(['fs', '-ls', '/'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^ls: The cluster in .* is not running; run .* start\n$/),
  });

  expect((await home.run(['start'])).code).toBe(0);
  const after = await home.daemons();
  expect(after.map(({ name }) => name)).toEqual(before.map(({ name }) => name));
  expect(after[0].address).toBe(before[0].address);
  expect((await home.run(['fs', '-cat', 'kept'])).stdout).toBe('data');
  expect(await home.run(['start', '--workers', '1'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('DataNode of worker-2 keeps blocks in'),
  });
});

test('a repeat start replaces only what was killed', async () => {
  const cluster = await ownCluster();
  const before = await cluster.daemons();
  const victims = before.filter(({ name }) => name === 'NameNode' || name === 'TaskTracker');
  for (const { pid } of victims) process.kill(pid, 'SIGKILL');

  const { stdout } = await cluster.run(['start']);
  expect(stdout).toContain(
    'Already running: SecondaryNameNode, DataNode, JobTracker, Gateway.\nStarted: NameNode, TaskTracker.',
  );
  const survivors = (await cluster.daemons()).filter(({ pid }) => before.some((old) => old.pid === pid));
  expect(survivors).toHaveLength(4);
  expect((await cluster.run(['fs', '-put', '-', '/tmp/a'], { input: 'x' })).code).toBe(0);
});

test('a daemon that never gets ready is named, the others are left alone, and a stop still ends it', async () => {
  const cluster = await ownCluster({ only: 'storage' });
  const before = await cluster.daemons();
  process.kill(before.find(({ name }) => name === 'DataNode').pid, 'SIGSTOP');
  expect(await cluster.run(['start', '--only', 'storage', '-Dhowdah.start.timeout=1s'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/The DataNode of worker-1 is not ready: .*\nGave up after 1 s/),
  });
  expect((await cluster.run(['stop'])).stdout).toBe('Stopped: NameNode, SecondaryNameNode, DataNode, Gateway.\n');
  expect(before.filter(({ pid }) => identifyProcess(pid))).toEqual([]);
});

test('starts at the same moment make one cluster', async () => {
  const home = unusedHome();
  const results = await Promise.all([1, 2, 3].map(() => home.run([...AUTO, '--only', 'storage'])));
  expect(results.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(results.filter(({ stdout }) => stdout.includes('Started:'))).toHaveLength(1);
  expect(await home.daemons()).toHaveLength(4);
});

test('a taken port is explained, and neither the port nor the setting is used again', async () => {
  const home = unusedHome();
  const squatter = await stranger();
  expect(await home.run([...AUTO, '-D', `howdah.namenode.port=${squatter.port}`])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      new RegExp(`^howdah: The NameNode cannot listen on port ${squatter.port}.*--ports auto.*\n$`),
    ),
  });
  expect((await home.run([...AUTO, '--only', 'storage'])).code).toBe(0);
  expect(squatter.calls).toBe(0);
});

test("a daemon's reason for dying reaches the terminal, and no half cluster is left", async () => {
  const [ours, theirs] = [unusedHome(), unusedHome()];
  for (const home of [ours, theirs]) {
    await home.run([...AUTO, '--only', 'storage']);
    await home.run(['stop']);
  }
  renameSync(join(ours.root, 'data/namenode'), join(ours.root, 'data/aside'));
  renameSync(join(theirs.root, 'data/namenode'), join(ours.root, 'data/namenode'));

  expect(await ours.run(['start'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/The NameNode did not start.*belongs to cluster/),
  });
  expect(await ours.daemons()).toEqual([]);
  expect((await theirs.run(['start'])).stderr).toMatch(/The namespace was in .*missing or empty/);
});

test('a pid that has passed to another process is not ours', async () => {
  const home = unusedHome();
  await home.run(['env']);
  const bystander = spawn('cat');
  onTestFinished(() => void bystander.kill());
  const identity = identifyProcess(bystander.pid);
  const record = (role, differences) =>
    writeFileSync(join(home.root, `run/${role}.json`), JSON.stringify({ role, ...identity, ...differences }));
  record('namenode', { startTime: '1' });
  record('jobtracker', { bootId: 'an earlier boot' });

  expect((await home.run(['jps'])).stdout).toBe('');
  expect((await home.run(['stop'])).stdout).toContain('Nothing to stop');
  expect(identifyProcess(bystander.pid)).toEqual(identity);
});

test('no credential goes to the port of a dead master', async () => {
  const cluster = await ownCluster();
  const daemons = await cluster.daemons();
  const kill = async (...names) => {
    const victims = daemons.filter(({ name }) => names.includes(name));
    for (const { pid } of victims) process.kill(pid, 'SIGKILL');
    await Promise.all(victims.map(({ pid }) => gone(pid)));
    return stranger(Number(victims[0].address.split(':')[1]));
  };

  const atJobTracker = await kill('JobTracker', 'TaskTracker');
  expect((await cluster.run(['fs', '-ls', '/'])).code).toBe(0);
  expect((await cluster.run(['job', 'list'])).stderr).toMatch(/The JobTracker .* is not running/);
  const atNameNode = await kill('NameNode', 'SecondaryNameNode', 'DataNode');
  expect((await cluster.run(['fs', '-ls', '/'])).stderr).toContain('is not running');
  expect([atJobTracker.calls, atNameNode.calls]).toEqual([0, 0]);
});

test("nor does a task's, or that of a command which it runs", async () => {
  const cluster = await ownCluster();
  const [started, gate, said] = ['started', 'gate', 'said'].map((name) => join(cluster.home, name));
  const script = `touch ${started}; until [ -e ${gate} ]; do sleep 0.05; done; hadoop fs -Dhowdah.client.patience=1ms -ls 2> ${said}`;
  const job = jobModule(`job({ async map(line, emit) {
    (await import('node:child_process')).spawnSync('sh', ['-c', ${JSON.stringify(script)}]);
    emit(line, 1);
  } })`);
  const jobs = new JobClient(await cluster.connect());
  const { input, output } = await upload(cluster, 'line\n');
  const run = inBackground(cluster, ['run', job, input, output, '--reducers', '0']);
  await eventually(() => statSync(started));
  const { pid, address } = (await cluster.daemons()).find(({ name }) => name === 'NameNode');
  process.kill(pid, 'SIGKILL');
  await gone(pid);
  const atNameNode = await stranger(Number(address.split(':')[1]));
  writeFileSync(gate, '');
  await eventually(() => expect(readFileSync(said, 'utf8')).toContain('it is not running'));
  const notes = async () => {
    for await (const { note } of jobs.attempts(jobIdIn(run.stderr()))) return note;
  };
  await eventually(async () => expect(await notes()).toContain('Cannot reach the NameNode'));
  expect(atNameNode.calls).toBe(0);
});

test('the home is private, and its secrets are in no command line, environment or log', async () => {
  const cluster = await ownCluster({ only: 'storage', properties: { 'howdah.log.level': 'debug' } });
  await cluster.run(['fs', '-ls', '/nothing']);
  const read = (...steps) => readFileSync(join(...steps), 'utf8');
  const modes = ['.', 'identity.json', 'credential.json'].map(
    (name) => statSync(join(cluster.home, name)).mode & 0o777,
  );
  expect(modes).toEqual([0o700, 0o600, 0o600]);

  const visible = [
    ...(await cluster.daemons()).flatMap(({ pid }) => [read(`/proc/${pid}/cmdline`), read(`/proc/${pid}/environ`)]),
    ...readdirSync(join(cluster.home, 'logs')).map((name) => read(cluster.home, 'logs', name)),
    (await cluster.run(['env'])).stdout,
  ].join('\n');
  expect(visible.includes('"msg":"started"')).toBe(true);
  expect(visible.includes(JSON.parse(read(cluster.home, 'identity.json')).secret)).toBe(false);
  expect(visible.includes(JSON.parse(read(cluster.home, 'credential.json')).credential)).toBe(false);
});

test('a daemon runs in the foreground, once, and a start completes the cluster around it', async () => {
  const home = unusedHome();
  const namenode = spawn(process.execPath, [home.script, 'namenode', '--ports', 'auto'], { env: home.env });
  onTestFinished(() => void namenode.kill('SIGKILL'));
  let log = '';
  namenode.stderr.on('data', (chunk) => (log += chunk));
  await vi.waitFor(() => expect(log).toContain('"msg":"started"'), { timeout: 60_000 });

  expect((await home.run(['namenode'])).stderr).toContain(`already running, as process ${namenode.pid}`);
  expect((await home.run(['start', '--only', 'storage'])).stdout).toContain('Already running: NameNode.');
  namenode.kill('SIGTERM');
  expect(await once(namenode, 'exit')).toEqual([0, null]);
});

test('a mistake on the command line is one line', async () => {
  const home = unusedHome();
  for (const args of [
    ['strat'],
    ['start', '--workers', '0'],
    ['start', '-D', 'dfs.replication=many'],
    ['start', '-D', 'x'],
  ]) {
    expect(await home.run(args)).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(/^howdah: .*\n$/),
    });
  }
});
