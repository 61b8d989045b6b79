import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { JobClient } from '#client';
import { startHadoop } from '../../bench/peers/hadoop/index.ts';
import { sharedCluster } from '../support/clusters.ts';
import { javaIsMissing, SET_UP_TIMEOUT_MS, sharedJava } from '../support/java.ts';
import {
  directoryWith,
  eventually,
  inBackground,
  jobIdIn,
  prose,
  sortedLines,
  statusOf,
  succeed,
} from '../support/jobs.ts';

// EXAMPLES=all runs each of Apache's examples beside real YARN, and then again with a TaskTracker killed under it.
const ALL = process.env.EXAMPLES === 'all';
const TIMEOUT_MS = 900_000;

const SPLITS = '-Dmapreduce.input.fileinputformat.split.maxsize=200000';
const REDUCERS = '-Dmapreduce.job.reduces=3';
const TEXT_PAIRS = ['-inFormat', 'org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat'];
const AS_TEXT = ['-outFormat', 'org.apache.hadoop.mapreduce.lib.output.TextOutputFormat'];
const TEXT = 'org.apache.hadoop.io.Text';

/** In order, since some read what others wrote. `OUT/` is where the outputs of one round go. */
const EXAMPLES = {
  wordcount: [SPLITS, REDUCERS, '/in/text', 'OUT/wordcount'],
  grep: [SPLITS, '/in/text', 'OUT/grep', 'w1[0-9]'],
  pi: ['6', '1000'],
  sort: [SPLITS, '-r', '3', ...TEXT_PAIRS, ...AS_TEXT, '-outKey', TEXT, '-outValue', TEXT, '/in/pairs', 'OUT/sort'],
  secondarysort: [SPLITS, REDUCERS, '/in/numbers', 'OUT/secondarysort'],
  join: ['-r', '3', ...TEXT_PAIRS, ...AS_TEXT, '-outKey', TEXT, 'OUT/wordcount', 'OUT/wordcount', 'OUT/join'],
  teragen: ['-Dmapreduce.job.maps=6', '60000', 'OUT/teragen'],
  terasort: [REDUCERS, 'OUT/teragen', 'OUT/terasort'],
  teravalidate: ['OUT/terasort', 'OUT/teravalidate'],
};

const range = (length: number) => Array.from({ length }, (_, index) => index);
const scrambled = (index: number) => Math.imul(index, 0x9e3779b1) >> 8;
const INPUTS = {
  text: prose(60_000),
  pairs: range(60_000)
    .map((index) => `${scrambled(index)}:${index}\tv${index}\n`)
    .join(''),
  numbers: range(60_000)
    .map((index) => `${scrambled(index) % 50} ${scrambled(index + 1)}\n`)
    .join(''),
};

const argsOf = (name: string, directory: string) => [
  name,
  ...EXAMPLES[name].map((word) => word.replace('OUT/', `${directory}/`)),
];

/** What an example made, as one system's `fs` command shows it. */
async function resultOf(name: string, directory: string, stdout: string, fs: (...args: string[]) => Promise<Buffer>) {
  if (name === 'pi') return /Estimated value of Pi is .*/.exec(stdout)![0];
  const paths = sortedLines((await fs('-ls', '-C', `${directory}/${name}`)).toString());
  const bytes = await fs('-cat', `${directory}/${name}/part-*`);
  // Words that grep counts equally often come in no set order, on Hadoop too.
  const content = name === 'grep' ? sortedLines(bytes.toString()) : createHash('sha256').update(bytes).digest('hex');
  return { files: paths.map((path) => basename(path)), length: bytes.length, content };
}

describe.skipIf(javaIsMissing)("Apache's examples on three workers (needs a JDK and Maven)", () => {
  const cluster = sharedCluster({ workers: 3, properties: { 'howdah.tasktracker.slots': '1' } });
  let env;

  beforeAll(async () => {
    env = await sharedJava();
  }, SET_UP_TIMEOUT_MS);

  const start = (args: string[]) =>
    inBackground({ env: { ...cluster().env, ...env } }, ['hadoop', 'jar', 'hadoop-mapreduce-examples.jar', ...args]);

  /** Kills the TaskTracker of a running attempt, once some map is done and so has output to lose. */
  async function killTrackerUnder(driver) {
    const id = await eventually(() => jobIdIn(driver.stderr()));
    const jobs = new JobClient(await cluster().connect());
    const trackers = (await cluster().daemons()).filter(({ name }) => name === 'TaskTracker');
    await eventually(() => jobs.status(id));
    for await (const { maps } of jobs.watch(id)) {
      if (maps.done === 0) continue;
      for await (const { state, host, attemptId } of jobs.attempts(id)) {
        if (state !== 'ACTIVE' || !/_[mr]_/.test(attemptId)) continue;
        process.kill(trackers[Number(host.split('-')[1]) - 1].pid, 'SIGKILL');
        return id;
      }
    }
    throw new Error(`${id} ended before a TaskTracker could be killed.`);
  }

  test('terasort, with a TaskTracker killed under it, sorts what teragen made', { timeout: TIMEOUT_MS }, async () => {
    const generator = start(argsOf('teragen', '/quick'));
    expect(await generator.code, generator.stderr()).toBe(0);
    const sorter = start(argsOf('terasort', '/quick'));
    const id = await killTrackerUnder(sorter);
    expect(await sorter.code, sorter.stderr()).toBe(0);
    expect((await statusOf(cluster(), id)).state).toBe('SUCCEEDED');
    await cluster().start();

    const validator = start(argsOf('teravalidate', '/quick'));
    expect(await validator.code, validator.stderr()).toBe(0);
    const checksum = BigInt(/CHECKSUM=(\d+)/.exec(generator.stderr())![1]).toString(16);
    expect(await succeed(cluster(), ['fs', '-cat', '/quick/teravalidate/part-r-00000'])).toBe(
      `checksum\t${checksum}\n`,
    );
  });

  test('sort orders awkward keys by their bytes, over many spills', { timeout: TIMEOUT_MS }, async () => {
    const alphabet = ['', '\0', 'a', 'ab', 'é', '\u{10ffff}'];
    const tail = (index) =>
      range(6)
        .map((place) => alphabet[(scrambled(index * 7 + place) >>> 4) % 6])
        .join('');
    // Keys over 127 bytes have a longer header.
    const prefix = (index) => 'k'.repeat(index > 59_000 ? 300 : index % 50 === 0 ? 130 : 0);
    const lines = range(60_000).map((index) => `${prefix(index)}${tail(index)}\tv\n`);
    await succeed(cluster(), ['fs', '-put', '-', '/awkward'], { input: lines.join('') });
    const types = [...TEXT_PAIRS, ...AS_TEXT, '-outKey', TEXT, '-outValue', TEXT];
    const sorter = start(['sort', '-Dmapreduce.task.io.sort.mb=1', '-r', '2', ...types, '/awkward', '/ordered']);
    expect(await sorter.code, sorter.stderr()).toBe(0);

    const bytesOf = (line) => Buffer.from(line.split('\t')[0]);
    const inOrder = (some) => some.toSorted((a, b) => Buffer.compare(bytesOf(a), bytesOf(b)));
    const parts = [];
    for (const part of ['00000', '00001'])
      parts.push((await succeed(cluster(), ['fs', '-cat', `/ordered/part-r-${part}`])).split(/(?<=\n)/));
    for (const part of parts) expect(part).toEqual(inOrder(part));
    expect(inOrder(parts.flat())).toEqual(inOrder(lines));
  });

  describe.runIf(ALL)("give Hadoop's results", { timeout: TIMEOUT_MS }, () => {
    let hadoop;
    const expected = new Map();

    beforeAll(async () => {
      hadoop = await startHadoop({ yarn: true });
    }, TIMEOUT_MS);
    afterAll(() => hadoop?.stop());

    test('which YARN is asked for first', async () => {
      const directory = directoryWith(INPUTS);
      await succeed(cluster(), ['fs', '-put', directory, '/in']);
      await hadoop.fs(['-put', directory, '/in']).run();
      const fs = async (...args) => (await hadoop.fs(args).run()).stdout;
      for (const name of Object.keys(EXAMPLES)) {
        const command = hadoop.jar(hadoop.installation.examplesJar, argsOf(name, '/out'), { framework: 'yarn' });
        expected.set(name, await resultOf(name, '/out', (await command.run()).stdout.toString(), fs));
      }
    });

    describe.each(['calm', 'killed'])('%s', (round) => {
      test.each(Object.keys(EXAMPLES))('%s', async (name) => {
        await cluster().start();
        const driver = start(argsOf(name, `/${round}`));
        let stdout = '';
        driver.child.stdout.on('data', (text) => (stdout += text));
        if (round === 'killed') await killTrackerUnder(driver);
        expect(await driver.code, driver.stderr()).toBe(0);
        const fs = async (...args) =>
          execFileSync('hadoop', ['fs', ...args], { env: cluster().env, maxBuffer: Infinity });
        expect(await resultOf(name, `/${round}`, stdout, fs)).toEqual(expected.get(name));
      });
    });
  });
});
