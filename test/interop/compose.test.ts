import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { composeServices, Container, Image, type Service } from '../support/containers.ts';
import { call, greeting, replyTo } from '../support/hdfs-wire.ts';
import { prose, sortedLines, wordCounts } from '../support/jobs.ts';
import { hasNamespaces, Lan, type Host } from '../support/namespaces.ts';
import { TOOLS } from '../support/package.ts';

const hasCompose = existsSync(TOOLS);
const PLAIN_HDFS = ['docker-compose.yml', 'deploy/docker/plain-hdfs.yml'];
/** The two ends of a published port, on a network such as Docker makes. */
const [ENGINE_ADDRESS, MASTER_ADDRESS] = ['172.18.0.1', '172.18.0.2'];

describe.skipIf(!hasCompose)('docker-compose config (needs .ci/install-deploy)', () => {
  test('ports are published on 127.0.0.1 only, and data is on named volumes', async () => {
    const portsOf = (services: Record<string, Service>) =>
      Object.values(services).flatMap(({ ports = [] }) => ports.map((port) => `${port.host_ip}:${port.published}`));
    const services = await composeServices(['docker-compose.yml']);
    expect(portsOf(services)).toEqual(['127.0.0.1:9870']);
    expect(Object.values(services).flatMap(({ volumes }) => volumes.map(({ type }) => type))).not.toContain('bind');
    const opened = await composeServices(PLAIN_HDFS, { HOWDAH_HDFS_USER: 'guest' });
    expect(portsOf(opened)).toEqual(['127.0.0.1:9870', '127.0.0.1:9000']);
    await expect(composeServices(PLAIN_HDFS)).rejects.toThrow('name the ordinary user');
  });
});

describe.skipIf(!hasCompose || !hasNamespaces)('its topology (needs root and .ci/install-deploy)', () => {
  const TEXT = prose(3000);
  let lan: Lan;
  let image: Image;
  let engine: Host;
  let services: Record<string, Service>;
  let master: Container;
  let workers: Container[];

  /** Each container is new, with a host name and an address that none has had. */
  const create = (name: string) =>
    new Container(
      image,
      services[name]!,
      lan.add(name === 'master' ? name : `c${lan.hosts.length}`),
      join(lan.directory, 'volumes'),
    );

  async function up(files: string[], env = {}): Promise<void> {
    services = await composeServices(files, env);
    workers = Array.from({ length: services.worker!.deploy!.replicas }, () => create('worker'));
    master = create('master');
    await master.host.output(`ip address add ${MASTER_ADDRESS}/24 dev eth0`);
    await engine.output('ip neighbour flush all');
    for (const container of [master, ...workers]) await container.healthy();
  }

  const homeOf = async (container: Container) => (await container.output('readlink ~/.howdah')).trim();
  const curl = (words: string) =>
    engine.output(`curl -sL -w ' %{http_code}' --connect-to localhost:9870:${MASTER_ADDRESS}:9870 ${words}`);

  async function makeDirectoryOverHdfs(path: string): Promise<object> {
    const input = Buffer.concat([
      greeting('howdah'),
      call('mkdirs', { path, permission: { mode: 0o755 }, parents: true }),
    ]);
    const relay = `const socket = net.connect(9000, '${MASTER_ADDRESS}'); process.stdin.pipe(socket).setEncoding('hex').pipe(process.stdout)`;
    return replyTo('mkdirs', Buffer.from(await engine.output(`node -e "${relay}"`, { input }), 'hex'));
  }

  beforeAll(async () => {
    lan = new Lan();
    image = new Image(join(lan.directory, 'image'));
    await image.build();
    engine = lan.add('engine');
    await engine.output(`ip address add ${ENGINE_ADDRESS}/24 dev eth0`);
    await up(['docker-compose.yml']);
  }, 400_000);
  afterAll(() => lan.close());

  test('three workers each claim a directory, and nothing runs as root', async () => {
    expect((await Promise.all(workers.map(homeOf))).sort()).toEqual([1, 2, 3].map((n) => `/data/worker-${n}`));
    const daemons = JSON.parse(await master.output('howdah jps --cluster --json'));
    const namesOn = (wanted: string) => daemons.filter(({ host }) => host === wanted).map(({ name }) => name);
    expect(namesOn('master')).toEqual(['NameNode', 'SecondaryNameNode', 'JobTracker', 'Gateway']);
    expect(namesOn('worker-3')).toEqual(['DataNode', 'TaskTracker', 'Gateway']);
    expect(await master.output('id -un')).toBe('howdah\n');
    expect(await master.output('howdah doctor')).toContain('Every host reaches every running daemon.');
  });

  test('the first job of the docs runs, and so does one in Python', async () => {
    await master.output('howdah fs -put - text', { input: TEXT });
    await master.output('howdah run /opt/howdah/examples/wordcount.ts text counts');
    expect(sortedLines(await master.output("howdah fs -cat 'counts/part-*'"))).toEqual(wordCounts(TEXT));
    await master.output(
      `mapred streaming -input text -output lines -mapper cat -reducer "python3 -c 'print(sum(1 for _ in open(0)))'"`,
    );
    expect((await master.output("hadoop fs -cat 'lines/part-*'")).trim()).toBe('3000');
  });

  test('the published port wants a token, and hdfs:// is closed', async () => {
    const url = "'http://localhost:9870/webhdfs/v1/user/howdah/text?op=OPEN&user.name=howdah'";
    const token = (await master.output('howdah token')).trim();
    for (const target of [url, 'http://localhost:9870/metrics']) expect(await curl(target)).toMatch(/ 401$/);
    expect(await curl(`-H 'Authorization: Bearer ${token}' ${url}`)).toBe(`${TEXT} 200`);
    expect(await curl(`-H 'Authorization: Bearer ${token}' http://localhost:9870/metrics`)).toContain(
      'howdah_up{daemon="TaskTracker",host="worker-3"} 1',
    );
    expect(await makeDirectoryOverHdfs('/tmp/plain')).toMatchObject({ message: expect.stringContaining('is closed') });
  });

  test('a job outlives a killed worker, whose successor takes over its directory', async () => {
    const victim = workers[0]!;
    const home = await homeOf(victim);
    const job = master.output(`mapred streaming -D mapreduce.job.maps=6 -input text -output copy \\
      -mapper 'sh -c "touch /tmp/busy; sleep 1; cat"' -reducer cat; hadoop fs -cat 'copy/part-*'`);
    await victim.output('until [ -e /tmp/busy ]; do sleep 0.05; done');
    await victim.stop('SIGKILL');
    expect(sortedLines(await job)).toEqual(sortedLines(TEXT));

    workers[0] = create('worker');
    await workers[0].healthy();
    expect(await homeOf(workers[0])).toBe(home);
    workers.push(create('worker'));
    await workers[3]!.healthy();
    expect(await master.output('howdah metrics namenode')).toMatch(/_datanodes\{.*"live"\} 4\n.*"dead"\} 0/);
  });

  test('files outlast the containers, and plain hdfs:// can be opened for one ordinary user', async () => {
    await master.output('howdah admin host remove worker-4');
    await workers.pop()!.stop('SIGKILL');
    for (const group of [workers, [master]]) {
      expect(await Promise.all(group.map((container) => container.stop()))).toEqual(group.map(() => 0));
    }
    await master.host.output(`ip address delete ${MASTER_ADDRESS}/24 dev eth0`);
    await up(PLAIN_HDFS, { HOWDAH_HDFS_USER: 'guest' });
    expect(await master.output('howdah fs -cat text')).toBe(TEXT);
    expect(await makeDirectoryOverHdfs('/tmp/plain')).toEqual({ result: true });
    expect(await master.output('howdah fs -stat %u /tmp/plain')).toBe('guest\n');
  });

  test('a worker that was removed comes back when the service is scaled up again', async () => {
    await create('worker').healthy();
    expect(await master.output('howdah metrics namenode')).toMatch(/_datanodes\{.*"live"\} 4\n/);
    await master.output('howdah doctor');
  });
});
