import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { sharedCluster } from '../support/clusters.ts';
import { javaIsMissing, SET_UP_TIMEOUT_MS, sharedJava } from '../support/java.ts';
import { eventually, inBackground, jobIdIn, sortedLines, statusOf } from '../support/jobs.ts';

const SOURCES = join(import.meta.dirname, 'java');

describe.skipIf(javaIsMissing)('Java jobs (needs a JDK and Maven)', () => {
  // One slot, so that it is certain which attempts share a JVM.
  const cluster = sharedCluster({ properties: { 'howdah.tasktracker.slots': '1' } });
  let env, cwd;
  const bash = (script: string) => cluster().bash(script, { env, cwd });
  const succeed = async (script: string) => {
    const { code, stdout, stderr } = await bash(`set -e\n${script}`);
    expect(code, stderr).toBe(0);
    return { stdout, stderr };
  };
  const names = async (glob: string) =>
    sortedLines((await succeed(`hadoop fs -ls -d -C '${glob}'`)).stdout).map((path) => path.split('/').at(-1));

  beforeAll(async () => {
    env = await sharedJava();
    cwd = mkdtempSync(join(tmpdir(), 'howdah-jars-'));
    await succeed(`mkdir -p jobs/lib library nested in
      hadoop com.sun.tools.javac.Main -d library ${SOURCES}/library/*.java ${SOURCES}/nested/*.java
      mv library/Brackets.class nested
      javac -nowarn -cp "$(hadoop classpath --glob):library:nested" -d jobs ${SOURCES}/jobs/*.java
      jar cf library.jar -C library . && jar cf jobs/lib/nested.jar -C nested .
      jar cf jobs.jar -C jobs . && jar cfe old.jar OldChain -C jobs .
      printf 'oslo 3\\nbern 9\\nnonsense\\n' > in/a; printf 'oslo 12\\nbern 4\\n' > in/b; printf 'oslo 7\\n' > in/c
      hadoop fs -put in in`);
  }, SET_UP_TIMEOUT_MS);
  afterAll(() => rmSync(cwd, { recursive: true, force: true }));

  test("the mapreduce API, with a job's own classes, libraries, cache files, side outputs and counters", async () => {
    const { stdout, stderr } = await succeed(`printf C > degrees.txt; printf , > separator; tar cf style.tar separator
      hadoop jar jobs.jar Readings -libjars library.jar -files degrees.txt#unit -archives style.tar in readings`);
    expect(sortedLines(stdout)).toEqual([
      'BAD_LINES=1',
      'BITS=4614256656552045849',
      'MAP_INPUT_RECORDS=6',
      'STALE_FILES=0',
      'STALE_STATICS=0',
      'TOTAL_LAUNCHED_REDUCES=2',
      'maps=3',
    ]);
    const id = jobIdIn(stderr);
    expect(stderr).toContain(
      `track the job: ${cluster().env.HOWDAH_WEB_URL}/proxy/${id.replace('job', 'application')}/`,
    );
    expect(stderr).toMatch(
      /INFO mapreduce.Job: {2}map 100% reduce 100%\n.* completed successfully\n.*Counters: \d+\n\tFile System/,
    );
    expect(stderr).not.toMatch(/WARN|FAILED/);
    expect(await names('readings/*')).toEqual(['_SUCCESS', 'bad-m-00000', 'part-r-00000', 'part-r-00001']);
    const after = await succeed(`hadoop fs -cat 'readings/*'; mapred job -counter ${id} 'Readings$Tally' BITS`);
    expect(after.stdout).toBe('nonsense\nBERN\t[9C,4C]\nOSLO\t[12C,7C,3C]\n4614256656552045849\n');
    expect(await names('.staging/*')).toEqual([expect.stringMatching(/^java-.*\.tar$/)]);
  });

  test("the mapred API, in a chain of jobs whose main class is the manifest's", async () => {
    const { stdout, stderr } = await succeed('hadoop jar old.jar in joined; hadoop fs -cat joined/part-00000');
    expect(stdout).toContain('bern\t[x2,x2]\nnonsense\t[x1,x1]\noslo\t[x3,x3]\n');
    expect(stderr).not.toContain('FAILED');
  });

  test('attempts share a JVM unless the job forbids it, and a plain java command can submit', async () => {
    const jvms = async (command: string, output: string) =>
      new Set(sortedLines((await succeed(`${command} -Dmap=pid in ${output}; hadoop fs -cat '${output}/p*'`)).stdout))
        .size;
    expect(await jvms('java -cp "$(hadoop classpath):jobs.jar" Probe', 'shared')).toBe(1);
    expect(await jvms('hadoop jar jobs.jar Probe -Dmapreduce.job.jvm.numtasks=1', 'apart')).toBe(3);
  });

  test("in a task, every address of the cluster leads to the worker's gateway, and paths stay as written", async () => {
    const { stdout } = await succeed("hadoop jar jobs.jar Probe -Dmap=addresses in/c seen; hadoop fs -cat 'seen/p*'");
    expect(stdout).toBe('true true true true\n');
  });

  test('an exception reaches the terminal of even a silent driver, and abortJob runs', async () => {
    const { code, stderr } = await bash('hadoop jar jobs.jar Probe -Dmap=throw in/c thrown');
    expect(code).toBe(1);
    expect(stderr).toMatch(
      /IllegalStateException: No such town\n[^]*at Probe\$Act.map\(Probe.java:\d+\)[^]*Caused by.*oslo 7/,
    );
    expect(await names('thrown*')).toEqual(['thrown', 'thrown.FAILED']);
    expect((await bash('hadoop fs -ls thrown')).stdout).toBe('');
  });

  test('a task that exits is reported with its last words', async () => {
    const { stderr } = await bash('hadoop jar jobs.jar Probe -Dmap=exit -Dmapreduce.map.maxattempts=1 in/c exited');
    expect(stderr).toMatch(/exited with code 3[^]*last words/);
  });

  test('a crash in commitJob fails the job and says so, unless the committer can repeat it', async () => {
    const { code, stderr } = await bash('hadoop jar jobs.jar Probe -Dcommit=crash in/c cut');
    expect(code).toBe(1);
    expect(stderr).toContain('commitJob was cut short, and its OutputCommitter cannot repeat it');
    await succeed('hadoop jar jobs.jar Probe -Dcommit=crash-repeatably in/c repeated');
    expect(await names('repeated/*')).toEqual(['_SUCCESS', 'part-m-00000']);
  });

  /** Starts a job whose map waits for the file `OUTPUT.open`, and returns once that has said so. */
  async function hangingJob(output: string) {
    const args = ['hadoop', 'jar', join(cwd, 'jobs.jar'), 'Probe', '-Dmap=hang', 'in/c', output];
    const driver = inBackground({ env: { ...cluster().env, ...env } }, args);
    const id = await eventually(() => jobIdIn(driver.stderr()));
    await eventually(async () => expect((await bash(`howdah job logs ${id}`)).stdout).toContain('hanging'));
    return { driver, id };
  }

  test('a job and its driver outlive the JobTracker and the gateway', async () => {
    const { driver } = await hangingJob('survived');
    for (const { name, pid } of await cluster().daemons())
      if (name === 'JobTracker' || name === 'Gateway') process.kill(pid, 'SIGKILL');
    await cluster().start();
    await succeed('hadoop fs -touchz survived.open');
    expect(await driver.code, driver.stderr()).toBe(0);
    expect((await succeed("hadoop fs -cat 'survived/*'")).stdout).toBe('oslo 7\n');
  });

  test('a running job shows its status, and can be killed', async () => {
    const { driver, id } = await hangingJob('hung');
    await succeed(`mapred job -kill ${id}`);
    expect(await driver.code).toBe(1);
    expect((await statusOf(cluster(), id)).state).toBe('KILLED');
    expect(await names('hung*')).toEqual(['hung', 'hung.KILLED']);
  });

  test("a Streaming job that names a class of its own runs through Apache's jar", async () => {
    const { stdout } = await succeed(`printf '#!/bin/sh\\ncut -d" " -f1 | uniq -c' > count.sh; chmod +x count.sh
      mapred streaming -input in/a -input in/b -output shouted -mapper Shouter -reducer count.sh -file count.sh -libjars library.jar
      hadoop fs -cat shouted/part-00000`);
    expect(stdout).toMatch(/2 BERN\s+1 NONSENSE\s+1\s+2 OSLO/);
  });
});
