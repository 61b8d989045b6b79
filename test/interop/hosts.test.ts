import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { installedPath } from '#base';
import { call, greeting } from '../support/hdfs-wire.ts';
import { javaIsMissing, sharedJava } from '../support/java.ts';
import { tokenIn } from '../support/joined-homes.ts';
import { hasNamespaces, Lan } from '../support/namespaces.ts';

const NODES = ['node1', 'node2', 'node3'];
const MASTERS_SETTINGS = {
  'dfs.replication': '2',
  'dfs.heartbeat.interval': '500ms',
  'howdah.datanode.dead-after': '8s',
  'howdah.jobtracker.tracker.expiry': '8s',
  'mapreduce.job.maps': '6',
  'mapreduce.map.speculative': 'false',
};
/** 99,000 bytes, so that a file is large enough to be read straight from disk. */
const LINES_PER_FILE = 9000;

const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 250 });

/** The commands of a page's console blocks, each with the host that its prompt names. */
const documented = (page) =>
  [...readFileSync(installedPath(`docs/${page}`), 'utf8').matchAll(/^(\w+)\$ (.*)$/gm)].map((match) => match.slice(1));

describe.skipIf(!hasNamespaces)('five hosts (needs root, ip and nft)', { timeout: 300_000 }, () => {
  let lan, env, marks, gate;
  const hosts = {};
  const on = (name, script, options?) => hosts[name].output(script, { env, ...options });
  const homeOf = (name) => join(hosts[name].disk, '.howdah');
  const daemons = async () => JSON.parse(await on('laptop', 'howdah jps --cluster --json'));
  const allReady = () =>
    eventually(async () => expect((await daemons()).filter(({ health }) => !health.ready)).toEqual([]));

  function configure(name, properties) {
    const directory = join(homeOf(name), 'hadoop/etc/hadoop');
    const entries = Object.entries(properties).map(
      ([key, value]) => `<property><name>${key}</name><value>${value}</value></property>`,
    );
    mkdirSync(directory, { recursive: true });
    writeFileSync(join(directory, 'hdfs-site.xml'), `<configuration>${entries.join('')}</configuration>`);
  }

  beforeAll(async () => {
    env = javaIsMissing ? {} : await sharedJava();
    lan = new Lan();
    for (const name of ['master', ...NODES, 'laptop', 'stranger', 'spare']) hosts[name] = lan.add(name);
    configure('master', MASTERS_SETTINGS);
    for (const node of NODES) {
      configure(node, { 'howdah.tasktracker.slots': '9', 'howdah.drain.timeout': node === 'node1' ? '2m' : '1s' });
    }

    let token;
    for (const [name, command] of documented('hosts.md')) {
      const printed = await on(name, command.replace('TOKEN', token));
      if (printed.includes('| howdah join master:8920')) token = tokenIn(printed);
    }
    // So that files can be written from them, which puts the first copy there.
    for (const node of ['node1', 'node2']) await on(node, `echo ${token} | howdah join master`);

    [marks, gate] = ['marks', 'gate'].map((name) => join(lan.directory, name));
    mkdirSync(marks);
    const script = `#!/bin/sh\ntouch "${marks}/$1 $(hostname)"\nuntil [ -e ${marks}/open ]; do sleep 0.2; done\n`;
    writeFileSync(gate, script, { mode: 0o755 });
  }, 600_000);
  afterAll(() => lan?.close());

  /** Each counts words. A map marks where it runs, by the name that starts each line, and waits for the gate to open. */
  const JOBS = {
    async typescript(input, output) {
      const module = `import { execFileSync } from 'node:child_process';
        import { job } from 'howdah';
        const seen = new Set();
        export default job({ combine: (a, b) => a + b, map(line, emit) {
          const words = line.split(' ');
          if (!seen.has(words[0]) && seen.add(words[0])) execFileSync('${gate}', [words[0]]);
          for (const word of words) emit(word, 1);
        } });`;
      writeFileSync(join(hosts.laptop.disk, 'count.ts'), module);
      return `howdah run count.ts ${input} ${output} --reducers 2`;
    },
    async streaming(input, output) {
      const mapper = `#!/bin/sh\nread -r name word\n${gate} "$name"\n{ echo "$name $word"; cat; } | tr ' ' '\\n'\n`;
      writeFileSync(join(hosts.laptop.disk, 'map.sh'), mapper, { mode: 0o755 });
      writeFileSync(join(hosts.laptop.disk, 'reduce.sh'), `#!/bin/sh\nuniq -c | awk '{ print $2 "\\t" $1 }'\n`, {
        mode: 0o755,
      });
      return `howdah streaming -files map.sh,reduce.sh -input ${input} -output ${output} -mapper map.sh -reducer reduce.sh -numReduceTasks 2`;
    },
    async java(input, output) {
      const source = join(import.meta.dirname, 'hosts/GatedCount.java');
      await on(
        'laptop',
        `howdah start; javac -cp "$(howdah hadoop classpath)" -d classes ${source}; jar cf count.jar -C classes .`,
      );
      return `howdah hadoop jar count.jar GatedCount ${gate} ${input} ${output}`;
    },
  };

  /** Resolves when all six maps wait at the gate, each on a host that has its block. */
  async function startJob(kind, label) {
    const filesOf = (node) => [1, 2, 3].map((number) => `${label}${node.at(-1)}${number}`);
    const files = ['node1', 'node2'].flatMap(filesOf);
    for (const node of ['node1', 'node2']) {
      mkdirSync(join(hosts[node].disk, label));
      for (const file of filesOf(node))
        writeFileSync(join(hosts[node].disk, label, file), `${file} tusk\n`.repeat(LINES_PER_FILE));
      await on(node, `howdah fs -mkdir -p ${label}; howdah fs -put ${label}/* ${label}`);
    }
    const locations = await on('laptop', `howdah fsck ${label} -locations`);
    const finished = hosts.laptop.bash(await JOBS[kind](label, `${label}-out`), { env });
    const marked = () =>
      readdirSync(marks)
        .filter((mark) => mark.startsWith(label))
        .map((mark) => mark.split(' '));
    const failedEarly = finished.then(({ stderr }) => Promise.reject(new Error(stderr)));
    await Promise.race([eventually(() => expect(marked()).toHaveLength(6)), failedEarly]);
    for (const [file, host] of marked()) {
      const holders = new RegExp(`/${file} .*\\n(.*)`).exec(locations)[1].match(/node\d/g);
      // The writer's host, and the other rack.
      expect([...new Set(holders)].sort()).toEqual([`node${file.at(-2)}`, 'node3']);
      expect(holders).toContain(host);
    }
    expect(marked().map(([, host]) => host)).toEqual(expect.arrayContaining(['node1', 'node2']));
    return {
      marked,
      async expectRightOutput() {
        const { code, stderr } = await finished;
        expect(code, stderr).toBe(0);
        const lines = (await on('laptop', `howdah fs -cat '${label}-out/part-*'`)).trim().split('\n');
        expect(lines.sort()).toEqual(
          [...files.map((file) => `${file}\t${LINES_PER_FILE}`), `tusk\t${6 * LINES_PER_FILE}`].sort(),
        );
      },
    };
  }

  test('the documented commands make the documented cluster', async () => {
    const rows = (await daemons()).map(
      ({ host, name, address, health }) => `${host} ${name} ${address} ${health.ready}`,
    );
    const at = (host, name, port) => `${host} ${name} ${host === 'master' ? host : hosts[host].address}:${port} true`;
    const expected = [
      at('master', 'NameNode', 8920),
      at('master', 'JobTracker', 8921),
      ...['master', 'node3'].map((host) => at(host, 'SecondaryNameNode', 8922)),
      ...['master', ...NODES].map((host) => at(host, 'Gateway', 8923)),
      ...NODES.flatMap((host) => [at(host, 'DataNode', 8924), at(host, 'TaskTracker', 8925)]),
    ];
    expect(rows.sort()).toEqual(expected.sort());
    const [, curl] = /```sh\n(howdah token [^`]*)```/.exec(readFileSync(installedPath('docs/hosts.md'), 'utf8'));
    expect(JSON.parse(await on('laptop', curl))).toHaveProperty('FileStatuses');
    for (const host of ['master', 'laptop']) {
      const listing = 'howdah fs -D fs.defaultFS=hdfs://master:9000 -stat %n hdfs://master:9000/tmp';
      expect(await on(host, listing)).toBe('tmp\n');
    }
  });

  const kinds = Object.keys(JOBS).filter((kind) => kind !== 'java' || !javaIsMissing);

  test(`jobs run beside their data, through a partition that heals and the loss of a host: ${kinds.join(', ')}`, async () => {
    const jobs = [];
    for (const kind of kinds) jobs.push(await startJob(kind, kind.slice(0, 3)));

    await hosts.node1.partition();
    await eventually(() => jobs.forEach(({ marked }) => expect(marked().length).toBeGreaterThan(6)));
    await eventually(async () => expect(await on('laptop', 'howdah admin report -dead')).toContain('node1'));
    await hosts.node1.heal();
    await allReady();

    // Cut off first, since a host that loses its power closes no connection.
    await hosts.node2.partition();
    await hosts.node2.powerOff();
    writeFileSync(join(marks, 'open'), '');
    for (const job of jobs) await job.expectRightOutput();
    expect(await on('laptop', 'howdah fsck /')).toContain('is HEALTHY');

    await hosts.node2.heal();
    await on('node2', 'howdah start');
    await allReady();
  });

  test('a stopping host finishes its tasks, and hosts restart in turn while a job runs', async () => {
    rmSync(join(marks, 'open'), { force: true });
    const drained = await startJob('typescript', 'dra');
    const restart = on('node1', 'howdah stop; howdah start');
    const log = join(homeOf('node1'), 'logs/tasktracker-1.log');
    await eventually(() => expect(readFileSync(log, 'utf8')).toContain('stopping'));
    writeFileSync(join(marks, 'open'), '');
    await Promise.all([restart, drained.expectRightOutput()]);
    expect(drained.marked(), 'no map ran twice').toHaveLength(6);

    rmSync(join(marks, 'open'));
    const job = await startJob('typescript', 'rol');
    for (const name of ['master', 'node2', 'node3']) await on(name, 'howdah stop; howdah start');
    writeFileSync(join(marks, 'open'), '');
    await job.expectRightOutput();
  });

  test('a host without credentials can do nothing, on any port', async () => {
    await on('laptop', 'echo open | howdah fs -put - /tmp/public');
    const exposed = [];
    for (const name of ['master', ...NODES, 'laptop']) {
      const listening = (await on(name, 'ss -Hltun')).split('\n').flatMap((line) => line.split(/\s+/)[4] ?? []);
      for (const socket of listening.filter((address) => !address.startsWith('127.'))) {
        exposed.push(`${name}:${socket.split(':').at(-1)}`);
      }
    }
    const web = [8088, 9870, 50_030, 50_070].map((port) => `master:${port}`);
    const grpc = [
      ...[8920, 8921, 8922, 8923].map((port) => `master:${port}`),
      ...NODES.flatMap((node) => [8923, 8924, 8925].map((port) => `${node}:${port}`)),
      'node3:8922',
    ];
    expect(exposed.sort()).toEqual([...web, ...grpc, 'master:9000'].sort());

    const targets = exposed.map((address) => address.replace(/^\w+/, (name) => hosts[name].address));
    const probe = `cd ${installedPath('')}; node --import tsx test/interop/hosts/stranger.ts root ${targets.join(' ')}`;
    const outcomes = Object.values(JSON.parse(await on('stranger', probe)));
    const outcomeOf = (address) => outcomes[exposed.indexOf(address)];
    const refusals = [
      'UNAUTHENTICATED',
      'UNIMPLEMENTED',
      'UNAVAILABLE',
      'no answer',
      'exception',
      '400',
      '401',
      '403',
      '404',
    ];
    expect(refusals).toEqual(expect.arrayContaining([...new Set(outcomes.flatMap(Object.values).flat())]));
    // The probes did arrive.
    for (const address of grpc) expect(outcomeOf(address)['grpc+tls']).toContain('UNAUTHENTICATED');
    for (const address of web) expect(outcomeOf(address)).toMatchObject({ http: ['400'], 'http+tls': ['401'] });
    expect(outcomeOf('master:9000')).toMatchObject({ hdfs: ['no answer'], 'hdfs+tls': ['exception'] });

    const ownToken = tokenIn(await on('stranger', 'HOWDAH_HOME=own howdah init --no-start'));
    const joining = await hosts.stranger.bash(`echo ${ownToken} | howdah join master`);
    expect(joining.stderr).toContain('is not the cluster that made this token');
    expect(await on('laptop', 'howdah fs -ls /tmp')).not.toContain('intruder');
  });

  test("another OS account on a worker works without the owner's files", async () => {
    const token = tokenIn(await on('master', 'howdah admin user add ada'));
    await on('node1', 'head -c 300000 /dev/urandom > sample; howdah fs -put sample /tmp/sample');
    const asNobody = (script) =>
      on(
        'node1',
        `install -d -o nobody ada; HOME=$PWD/ada setpriv --reuid=nobody --regid=65534 --clear-groups bash -e`,
        { input: script },
      );
    await asNobody(
      `! ls .howdah; echo ${token} | howdah join master; howdah fs -cat /tmp/sample | cmp - sample; howdah fs -touchz mine`,
    );
    expect(await on('laptop', 'howdah fs -stat %u /user/ada/mine')).toBe('ada\n');
    for (const node of NODES)
      expect(readFileSync(join(homeOf(node), 'logs/datanode-1.log'), 'utf8')).not.toMatch(/damaged/i);
  });

  test('a listed network gets plain hdfs:// as one ordinary user, and HTTP with a token', async () => {
    const settings = `-D howdah.gateway.plain.networks=${hosts.laptop.address} -D howdah.gateway.plain.user=guest`;
    await on('master', `howdah stop; howdah start ${settings}`);
    for (const name of ['laptop', 'stranger']) {
      const input = Buffer.concat([
        greeting('root'),
        call('mkdirs', { path: `/tmp/by-${name}`, permission: { mode: 0o755 } }),
      ]);
      await on(name, 'exec 3<>/dev/tcp/master/9000; cat >&3; head -c 1 <&3', { input });
    }
    expect(await on('laptop', "howdah fs -stat '%n %u' '/tmp/by-*'")).toBe('by-laptop guest\n');
    const status = (header) =>
      on(
        'laptop',
        `curl -so /dev/null -w '%{http_code}' -H "${header}" 'http://master:9870/webhdfs/v1/?op=LISTSTATUS'`,
      );
    expect([await status('Accept: */*'), await status('Authorization: Bearer $(howdah token)')]).toEqual([
      '401',
      '200',
    ]);
  });

  test("the masters are restored on a new host, from the SecondaryNameNode's copy", async () => {
    await hosts.master.powerOff();
    expect(await on('node3', 'howdah admin backup backup')).toContain("this is the SecondaryNameNode's copy");
    cpSync(join(hosts.node3.disk, 'backup'), join(hosts.spare.disk, 'backup'), { recursive: true });
    await on(...documented('operating.md').find(([name]) => name === 'spare'));
    await Promise.all([...NODES, 'laptop'].map((name) => on(name, 'howdah join spare')));
    await allReady();
    expect(await on('laptop', 'howdah fsck /')).toContain('is HEALTHY');
    const counts = await on(
      'laptop',
      `howdah run ${installedPath('examples/wordcount.ts')} /tmp/public moved; howdah fs -cat 'moved/part-*'`,
    );
    expect(counts).toContain('open\t1');
  });
});
