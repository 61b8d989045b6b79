import { spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { nodeOptionsOf } from '../../packages/cluster/launch.ts';
import { ROLE_NAMES } from '#cluster';
import { javaIsMissing, SET_UP_TIMEOUT_MS, sharedJava } from '../support/java.ts';
import { eventually, jobIdIn, processesWith, prose, sortedLines, wordCounts } from '../support/jobs.ts';
import { hasNamespaces, Lan } from '../support/namespaces.ts';
import { Machine, PACKAGE, unitOf } from '../support/systemd.ts';

test.each(ROLE_NAMES)("the %s's unit gives Node the options that howdah start does", (role) => {
  const options = nodeOptionsOf(role);
  expect(unitOf(role).ExecStart).toMatch(`node ${options.join(' ')} /usr/local/bin/howdah ${role}`);
});

const hasSystemd = !spawnSync('systemd-analyze', ['--version']).error;

describe.skipIf(!hasNamespaces || !hasSystemd)('two hosts under the units (needs root and systemd)', () => {
  const HOME = '/var/lib/howdah/.howdah';
  const WORK = '/var/lib/howdah-tasks';
  const TEXT = prose(3000);
  const mark = `${process.pid}${Date.now()}`;
  let lan: Lan;
  let first: Machine;
  let second: Machine;
  let tracker: ChildProcess;
  let outputs = 0;

  /** Users have clients on the first host. */
  const as = (user: string, script: string, input?: string) =>
    first.asRoot(`mkdir -p ${user}; cd ${user}; export HOWDAH_HOME=$PWD/.howdah; ${script}`, { input });
  const streaming = (options: string) =>
    `howdah streaming -D mapreduce.job.maps=1 ${options} -input /tmp/line -output out-${++outputs} -numReduceTasks 0 -file task.sh -mapper task.sh`;
  const withScript = (command: string) => `{ echo '#!/bin/bash'; cat; } >task.sh; ${command}`;

  /** What a script prints when it runs as this user's one task. */
  async function task(user: string, script: string, options = ''): Promise<string> {
    const job = withScript(`${streaming(options)} >&2; howdah fs -cat 'out-${outputs}/part-*'`);
    return (await as(user, job, script)).replaceAll('\t\n', '\n');
  }

  beforeAll(async () => {
    lan = new Lan();
    [first, second] = [new Machine(lan, 'first'), new Machine(lan, 'second')];
    for (const machine of [first, second]) await machine.asRoot(`${PACKAGE}/deploy/systemd/install.sh 2`);
    const twoSlots = '-D howdah.tasktracker.slots=2';
    const printed = await first.asOwner(`howdah init --no-start ${twoSlots}`);
    for (const role of ROLE_NAMES) first.start(role);
    await second.asOwner(`${/echo .* join .*/.exec(printed)![0]} --no-start ${twoSlots}`);
    for (const role of ['datanode', 'gateway']) second.start(role);
    tracker = second.start('tasktracker');
    for (const machine of [first, second]) {
      await vi
        .waitFor(() => machine.asOwner('howdah health'), { timeout: 60_000, interval: 500 })
        .catch((error) => Promise.reject(new Error(`${error.message}\n${machine.log}`)));
    }
    // No consent is asked for, since every TaskTracker isolates.
    for (const user of ['ann', 'bob', 'cat'])
      await as(user, await first.asOwner(`howdah admin user add ${user} --submit`));
    await as('ann', 'echo line | howdah fs -put - /tmp/line; howdah fs -put - text', TEXT);
  }, 240_000);
  afterAll(() => lan.close());

  test('the installed units pass systemd-analyze verify', async () => {
    expect(await first.asRoot('systemd-analyze verify /etc/systemd/system/howdah*.{service,target} 2>&1')).toBe('');
  });

  test('a job shuffles between the hosts, and its tasks can be replayed', async () => {
    const split = '-D mapreduce.input.fileinputformat.split.maxsize=8000';
    const said = await as('ann', `howdah run ${PACKAGE}/examples/wordcount.ts text counts --reducers 3 ${split} 2>&1`);
    expect(sortedLines(await as('ann', "howdah fs -cat 'counts/part-*'"))).toEqual(wordCounts(TEXT));
    const attempt = `${jobIdIn(said).replace('job', 'attempt')}_r_000000_0`;
    await as('ann', `TMPDIR=$PWD howdah job replay ${attempt}`);
    const metrics = await first.asOwner('howdah metrics tasktracker');
    expect(metrics.match(/^howdah_rpc_calls_total.*FetchSegments/gm)).not.toBeNull();
    expect(metrics.match(/^howdah_tasktracker_isolates_tasks.* 1$/gm)).toHaveLength(2);
  });

  test('a task has an account of its own, no capabilities, its files, and the cluster', async () => {
    await as('ann', 'echo packed >file; tar -czf pack.tgz file');
    const script = `id -un; id -Gn; grep -E '^(Cap(Inh|Prm|Eff|Amb)|NoNewPrivs)' /proc/self/status | tr -d '\t'
      cat pack/file; touch here ~/there "$TMPDIR/elsewhere" && hadoop fs -cat /tmp/line; echo to the log >&2`;
    const [name, ...lines] = (await task('ann', script, '-archives pack.tgz#pack')).split('\n');
    expect(name).toMatch(/^howdah-task-[12]$/);
    const none = ['Inh', 'Prm', 'Eff', 'Amb'].map((set) => `Cap${set}:${'0'.repeat(16)}`);
    expect(lines).toEqual([name, ...none, 'NoNewPrivs:1', 'packed', 'line', '']);
    const latest = (await as('ann', 'howdah job list'))
      .match(/job_\d+_\d+/g)!
      .sort()
      .at(-1);
    expect(await as('ann', `howdah job logs ${latest}`)).toContain('to the log');
  });

  test.skipIf(javaIsMissing)('a Java job runs (needs Java and Maven)', { timeout: SET_UP_TIMEOUT_MS }, async () => {
    const java = `HOWDAH_JAVA_DIR=${(await sharedJava()).HOWDAH_JAVA_DIR}`;
    // The gateway knows the job's driver by its OS account.
    await as('root', await first.asOwner('howdah admin user add root --submit'));
    await as(
      'root',
      `howdah fs -put - text; ${java} howdah hadoop jar hadoop-mapreduce-examples.jar wordcount text by-java`,
      TEXT,
    );
    expect(sortedLines(await as('root', "howdah fs -cat 'by-java/part-*'"))).toEqual(wordCounts(TEXT));
  });

  test('Prometheus needs a token, over TLS', async () => {
    const curl = `curl -s -w %{http_code} --cacert ann/.howdah/ca.pem https://${first.host.address}:9870/metrics`;
    const header = `-H "Authorization: Bearer ${(await as('ann', 'howdah token --expires 30d')).trim()}"`;
    expect(await first.asRoot(curl)).toMatch(/^[^\n]*\n401$/);
    expect(await first.asRoot(`${curl} ${header}`)).toMatch(/howdah_up\{daemon="Gateway",host="second"\} 1\n.*200$/s);
  });

  test('the doctor finds a firewall between the hosts', async () => {
    const rule = `chain out { type filter hook output priority 0; ip daddr ${first.host.address} tcp dport 8925 drop; }`;
    await second.asRoot('nft -f -', { input: `table inet firewall {\n${rule}\n}\n` });
    const report = await first
      .asOwner('! howdah doctor')
      .finally(() => second.asRoot('nft delete table inet firewall'));
    expect(report).toMatch(
      /From second, the TaskTracker of first cannot be reached .*ETIMEDOUT.*\n.*open TCP port 8925/,
    );
    expect(await as('ann', 'howdah doctor || true')).toContain("The cluster's owner can check between hosts");
  });

  test('memory is limited over all the processes of a task', async () => {
    const hog = `node -e 'const held = Buffer.alloc(150 << 20, 1); setInterval(() => held, 1000)'`;
    const options = '-D mapreduce.map.memory.mb=300 -D mapreduce.map.maxattempts=1';
    await expect(task('ann', `${hog} & ${hog} & wait`, options)).rejects.toThrow('over its limit of 300');
  });

  test('whatever a task leaves is removed, and its links are not followed', async () => {
    await task('ann', `mkdir -p a/b; ln -s ${HOME} a/b/home; ln -s ${HOME}/cluster.json a/file; chmod 0 a/b a .`);
    for (const machine of [first, second]) {
      await eventually(async () => expect(await machine.asRoot(`find ${WORK} -name 'job_*'`)).toBe(''));
      await machine.asOwner('howdah health');
    }
  });

  test("a job that names a daemon's file as its map output is not given it", async () => {
    const forger = `import { job } from 'howdah';
      const run = { path: '${HOME}/cluster.json', offset: 0, length: 20 };
      const mapOutput = { path: run.path, segments: [[run], [run], [run]], digest: 0 };
      const progress = { fraction: 1, inputBytes: 0, note: '', counters: [], activity: 0 };
      export default job({
        map: () => new Promise(() => { process._send({ type: 'done', progress, result: { mapOutput } }); process.exit(); }),
        reduce() {},
      });`;
    const said = await as('ann', 'cat >forger.ts; ! howdah run forger.ts /tmp/line forged --reducers 3 2>&1', forger);
    expect(said + (await as('ann', `howdah job logs ${jobIdIn(said)}`))).toContain('is not a file that the task wrote');
    for (const machine of [first, second]) await machine.asOwner('howdah health');
  });

  test('a TaskTracker stops cleanly, which leaves one for the tests below', async () => {
    tracker.kill('SIGTERM');
    expect(await once(tracker, 'exit')).toEqual([0, null]);
    expect(await second.asRoot(`find ${WORK} -name jobs`)).toBe('');
  });

  test("a task can read no block, secret or task of another user's, and a killed job leaves no process", async () => {
    const waiting = `echo secret >note; echo secret >/var/tmp/note; setsid sleep ${mark} & sleep ${mark}`;
    const submitted = await as('ann', withScript(`${streaming('-background')} 2>&1`), waiting);
    await eventually(() => expect(processesWith(`sleep\0${mark}`)).toHaveLength(2));
    const paths = await first.asRoot(`find ${HOME} ${WORK} /var/tmp -type f -not -path '${WORK}/*/bin/*'`);
    for (const kind of ['/note', '/connection.json', '/task.sh', '/identity.json', '/data/datanode-1/']) {
      expect(paths).toContain(kind);
    }
    const [pid] = processesWith(`sleep\0${mark}`);
    const script = `hostname; for path in ${sortedLines(paths).join(' ')} /proc/${pid}/environ; do cat $path >/dev/null 2>&1 && echo read $path; done
      for pid in ${pid} $(grep PPid /proc/$PPID/status | cut -f2); do kill -0 $pid 2>/dev/null && echo signalled $pid; done; true`;
    expect(await task('bob', script)).toBe('first\n');

    await as('ann', `howdah job kill ${jobIdIn(submitted)}`);
    await eventually(() => expect(processesWith(`sleep\0${mark}`)).toEqual([]));
  });

  test('an account that changes hands keeps nothing of its last user', async () => {
    // Two accounts must serve three users.
    const leave = `id -un; echo secret | tee ~/note /dev/shm/note >/var/tmp/kept; env -i setsid sleep ${mark} >/dev/null 2>&1 </dev/null &`;
    const account = await task('ann', leave, '-archives pack.tgz');
    await task('bob', 'true');
    expect(processesWith(`sleep\0${mark}`)).toHaveLength(1);
    expect(await task('cat', 'id -un; ls -A ~ /dev/shm /var/tmp | grep -v "^/\\|^$"; true')).toBe(account);
    expect(processesWith(`sleep\0${mark}`)).toEqual([]);
    expect(await first.asRoot(`find ${WORK} -name file`)).toBe('');
  });

  test.each([
    { overrides: { AmbientCapabilities: 'CAP_SETUID CAP_SETGID' }, reason: 'lacks CAP_CHOWN, CAP_DAC_READ_SEARCH' },
    { overrides: { StateDirectoryMode: '0700' }, reason: `cannot reach ${WORK}` },
  ])('a TaskTracker that $reason does not start', async ({ overrides, reason }) => {
    expect(await once(second.start('tasktracker', overrides), 'close')).toEqual([1, null]);
    expect(second.log).toContain(reason);
  });
});
