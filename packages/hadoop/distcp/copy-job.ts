import { randomUUID } from 'node:crypto';
import { join } from 'node:path/posix';
import pMap from 'p-map';
import { HowdahError, installedPath, KIB, MIB } from '#base';
import { Dfs, followJob, JobClient, submitModuleJob, webHdfsEnvironment, type Connection } from '#client';
import { SETTINGS } from '#config';
import type { proto } from '#rpc';
import { uriOf } from '../shell/item.ts';
import { JobLog } from '../streaming/job-log.ts';
import type { FileCopy, Outcome, Recorder } from './copier.ts';
import type { CopyRules } from './options.ts';
import { CALLS_AT_ONCE } from './plan.ts';
import type { Share } from './task.ts';

/** Hadoop's default. Fewer are used unless each has enough to pay for itself. */
const DEFAULT_MAPS = 20;
const MAX_MAPS = 1000;
const WORTHWHILE_BYTES = 64 * MIB;
/** Making a file costs about as much as copying this much of one. */
const COST_PER_FILE_BYTES = 256 * KIB;

/** Has the cluster's workers do the copies, and then tells `recorder` what they did. */
export async function copyInJob(
  connection: Connection,
  copies: readonly FileCopy[],
  { rules, maps }: { rules: CopyRules; maps: number | undefined },
  recorder: Recorder,
): Promise<void> {
  const dfs = new Dfs(connection);
  const directory = join(dfs.workingDirectory, `.howdah-distcp-${randomUUID()}`);
  await dfs.mkdir(directory, { recursive: true, mode: 0o700 });
  try {
    const shares = divide(copies, maps);
    await storeShares(dfs, directory, shares, rules);
    const service = new JobClient(connection);
    const submitted = await submitModuleJob(service, {
      module: installedPath('dist/distcp-job.js'),
      inputs: [join(directory, 'inputs')],
      output: join(directory, 'log'),
      properties: {
        [SETTINGS.jobName.name]: connection.settings.get('jobName') || 'distcp',
        [SETTINGS.mapsHint.name]: String(shares.length),
        // A second attempt would only compete with the first for the same files.
        [SETTINGS.speculateMaps.name]: 'false',
      },
    });
    const jobLog = new JobLog();
    jobLog.submitted(submitted);
    const totalCost = costOf(copies);
    const final = await followJob(service, submitted.id, (status) => jobLog.update(withProgress(status, totalCost)));
    jobLog.ended({ ...final, counters: [] });
    if (final.state !== 'SUCCEEDED') throw new HowdahError('JOB_FAILED', `${final.id} did not succeed.`);
    for (const { group, name, value } of final.counters) if (group === 'Job') recorder.count(name, value);
    for await (const { path } of dfs.list(join(directory, 'log'))) {
      const lines = (await dfs.readFile(path)).toString().split('\n').slice(0, -1);
      for (const line of lines) recorder.note(JSON.parse(line) as Outcome);
    }
  } finally {
    await dfs.remove(directory, { recursive: true }).catch(() => undefined);
  }
}

/** The largest first, each to the task that has least so far. */
export function divide<File extends { length: number }>(files: readonly File[], maps: number | undefined): File[][] {
  const worthwhile = Math.min(DEFAULT_MAPS, Math.ceil(costOf(files) / WORTHWHILE_BYTES));
  const count = Math.min(files.length, MAX_MAPS, maps ?? worthwhile);
  const shares = Array.from({ length: count }, () => ({ files: [] as File[], cost: 0 }));
  for (const file of files.toSorted((a, b) => b.length - a.length)) {
    const lightest = shares.reduce((best, share) => (share.cost < best.cost ? share : best));
    lightest.files.push(file);
    lightest.cost += costOf([file]);
  }
  return shares.map((share) => share.files);
}

/** An input file only names its share. All are then of one size, so the JobTracker neither cuts nor joins them. */
async function storeShares(dfs: Dfs, directory: string, shares: FileCopy[][], rules: CopyRules): Promise<void> {
  const store = async (copies: FileCopy[], index: number): Promise<void> => {
    const name = String(index).padStart(String(MAX_MAPS).length, '0');
    const share: Share = {
      rules,
      environment: webHdfsEnvironment(),
      files: copies.map(({ source, length, target }) => [uriOf(source), length, uriOf(target)]),
    };
    const path = join(directory, 'shares', name);
    await dfs.writeFile(path, JSON.stringify(share), { parents: true });
    await dfs.writeFile(join(directory, 'inputs', name), path, { parents: true });
  };
  await pMap(shares, store, { concurrency: CALLS_AT_ONCE });
}

function costOf(files: readonly { length: number }[]): number {
  return files.reduce((sum, { length }) => sum + length + COST_PER_FILE_BYTES, 0);
}

/** A task reads all its input at once, so the engine's own measure says nothing. */
function withProgress(status: proto.JobStatus, totalCost: number): proto.JobStatus {
  if (!status.maps || status.maps.done === status.maps.total) return status;
  const sumOf = (names: RegExp): number =>
    status.counters.reduce((sum, { name, value }) => sum + (names.test(name) ? value : 0), 0);
  const done = sumOf(/^Bytes (Transferred|Skipped|Failed)$/) + COST_PER_FILE_BYTES * sumOf(/^Files /);
  return { ...status, maps: { ...status.maps, fraction: Math.min(0.99, done / totalCost) } };
}
