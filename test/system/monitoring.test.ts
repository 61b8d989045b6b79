import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { sharedCluster, unusedHome } from '../support/clusters.ts';
import { eventually, example, succeed, upload } from '../support/jobs.ts';

const cluster = sharedCluster();
const get = (path: string, headers = {}) => fetch(`${cluster().env.HOWDAH_WEB_URL}${path}`, { headers });

/** By `name{labels}`, less the host. */
async function scrape(): Promise<Record<string, number>> {
  const samples = (await (await get('/metrics')).text()).matchAll(/^(\w+\{.*\}) (\S+)$/gm);
  return Object.fromEntries(
    [...samples].map(([, series, value]) => [series!.replace(/,host="[^"]*"/, ''), Number(value)]),
  );
}

/** What the doctor calls a problem, other than this machine's own disk. */
const problemsIn = (stdout: string) =>
  JSON.parse(stdout).filter(({ level, topic }) => level === 'problem' && topic !== 'disks');

test("each daemon's metrics follow its work", async () => {
  const { input, output } = await upload(cluster(), 'to be or not to be\n');
  await succeed(cluster(), ['run', example('wordcount'), input, output]);
  await cluster().run(['streaming', '-input', input, '-output', `${output}2`, '-mapper', 'false']);
  await get('/metrics', { Authorization: 'Bearer forged' }).then((response) => expect(response.status).toBe(401));
  await get(`/webhdfs/v1${input}?op=OPEN`).then((response) => response.text());

  const metrics = await scrape();
  expect(metrics).toMatchObject({
    'howdah_namenode_datanodes{daemon="NameNode",state="live"}': 1,
    'howdah_namenode_missing_blocks{daemon="NameNode"}': 0,
    'howdah_jobtracker_ended_jobs_total{daemon="JobTracker",state="succeeded"}': 1,
    'howdah_jobtracker_ended_jobs_total{daemon="JobTracker",state="failed"}': 1,
    'howdah_tasktracker_ended_attempts_total{daemon="TaskTracker",outcome="succeeded"}': 2,
    'howdah_gateway_http_responses_total{daemon="Gateway",status="401"}': 1,
  });
  for (const series of [
    'howdah_datanode_block_bytes_total{daemon="DataNode",direction="received"}',
    'howdah_secondary_changes_total{daemon="SecondaryNameNode"}',
    'howdah_tasktracker_ended_attempts_total{daemon="TaskTracker",outcome="failed"}',
    'howdah_gateway_sent_bytes_total{daemon="Gateway",protocol="http"}',
    'howdah_rpc_calls_total{daemon="NameNode",method="Mkdir"}',
    'howdah_rpc_seconds_total{daemon="NameNode",method="Mkdir"}',
    'process_resident_memory_bytes{daemon="Gateway"}',
  ]) {
    expect(metrics[series], series).toBeGreaterThan(0);
  }
  const ofOneDaemon = await succeed(cluster(), ['metrics', 'datanode']);
  expect(ofOneDaemon).toContain('# TYPE howdah_datanode_block_bytes_total counter');
  expect(ofOneDaemon).not.toContain('NameNode');
});

test('a dead daemon shows in health, metrics and the doctor, until it is back', async () => {
  expect(problemsIn((await cluster().run(['doctor', '--json'])).stdout)).toEqual([]);
  expect((await get('/health')).status).toBe(200);
  process.kill((await cluster().daemons()).find(({ name }) => name === 'TaskTracker')!.pid, 'SIGKILL');

  await eventually(async () =>
    expect((await cluster().run(['health'])).stdout).toContain('TaskTracker of worker-1: not running'),
  );
  expect((await cluster().run(['health'])).code).toBe(1);
  expect((await cluster().run(['health', 'namenode'])).code).toBe(0);
  const statuses = ['', '?daemon=datanode&host=worker-1', '?host=nowhere'].map(
    async (query) => (await get(`/health${query}`)).status,
  );
  expect(await Promise.all(statuses)).toEqual([503, 200, 404]);
  expect(await scrape()).toMatchObject({ 'howdah_up{daemon="TaskTracker"}': 0, 'howdah_up{daemon="DataNode"}': 1 });
  const { code, stdout } = await cluster().run(['doctor', '--json']);
  expect(code).toBe(1);
  expect(problemsIn(stdout)).toMatchObject([{ topic: 'daemons', remedy: expect.stringContaining('howdah start') }]);

  await cluster().start();
  await succeed(cluster(), ['health']);
});

test('the doctor names a port that another program has taken from a stopped cluster', async () => {
  const home = unusedHome();
  const squatter = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void squatter.close());
  await once(squatter, 'listening');
  const { port } = squatter.address();
  await home.run(['env']);
  const site = `<configuration><property><name>howdah.namenode.port</name><value>${port}</value></property></configuration>`;
  writeFileSync(join(home.root, 'hadoop/etc/hadoop/core-site.xml'), site);
  const { code, stdout } = await home.run(['doctor']);
  expect(stdout).toMatch(new RegExp(`problem +ports +The NameNode needs port ${port}.*\n.*howdah.namenode.port`));
  expect(code).toBe(1);
});
