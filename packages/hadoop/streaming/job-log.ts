import { applicationIdOf, countersByGroup, explainFailure, hasEnded, JobNews, percentOf, printable } from '#client';
import { trackingUrl } from '#cluster';
import type { proto } from '#rpc';

type Level = 'INFO' | 'WARN' | 'ERROR';

/** One record on stderr, shaped as log4j shapes Hadoop's, since clients parse them. */
export function log(level: Level, logger: string, message: string): void {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  const time = local.replace('T', ' ').replace('.', ',').replace('Z', '');
  process.stderr.write(`${time} ${level} ${logger}: ${printable(message)}\n`);
}

const logJob = (message: string): void => log('INFO', 'mapreduce.Job', message);

export function formatCounters(counters: readonly proto.Counter[]): string {
  const groups = [...countersByGroup(counters)].flatMap(([group, members]) => [
    `\t${group}`,
    ...members.map(({ name, value, long }) => `\t\t${name}=${long ?? value}`),
  ]);
  return [`Counters: ${counters.length}`, ...groups].join('\n');
}

/** Tells a job's story in the lines that Hadoop's client prints. */
export class JobLog {
  private progress = '';
  private readonly news = new JobNews({
    onRetry: ({ attemptId, message }) =>
      logJob(`Task Id : ${attemptId}, Status : FAILED\n${message} It will be tried again.`),
    onWait: (reason) => logJob(`Waiting for ${reason}`),
  });

  submitted({ id, inputFiles, splits }: proto.JobStatus, isLocal = false): void {
    log('INFO', 'mapred.FileInputFormat', `Total input files to process : ${inputFiles}`);
    log('INFO', 'mapreduce.JobSubmitter', `number of splits:${splits}`);
    log('INFO', 'mapreduce.JobSubmitter', `Submitting tokens for job: ${id}`);
    log('INFO', 'impl.YarnClientImpl', `Submitted application ${applicationIdOf(id)}`);
    if (!isLocal) logJob(`The url to track the job: ${trackingUrl(id)}`);
    logJob(`Running job: ${id}`);
    logJob(`Job ${id} running in uber mode : false`);
  }

  update(status: proto.JobStatus): void {
    const progress = ` map ${percentOf(status.maps)}% reduce ${percentOf(status.reduces)}%`;
    if (progress !== this.progress) logJob(progress);
    this.progress = progress;
    this.troubles(status);
  }

  /** Failed attempts and long waits. */
  troubles(status: proto.JobStatus): void {
    const { failure } = status;
    this.news.take(status);
    if (hasEnded(status) && failure?.attemptId)
      logJob(`Task Id : ${failure.attemptId}, Status : FAILED\n${explainFailure(failure)}`);
  }

  ended(status: proto.JobStatus): void {
    const { id, state, counters } = status;
    if (state === 'SUCCEEDED') logJob(`Job ${id} completed successfully`);
    else logJob(`Job ${id} failed with state ${state} due to: ${failureInfo(status)}`);
    if (counters.length > 0) logJob(formatCounters(counters));
  }
}

/** Why a job did not succeed, as Hadoop puts it. A failed attempt has been explained already. */
export function failureInfo({ failure }: proto.JobStatus): string {
  if (!failure) return 'NA';
  const taskId = failure.attemptId.replace(/^attempt(.*)_\d+$/, 'task$1');
  if (!taskId) return explainFailure(failure);
  if (/_[ca]_/.test(taskId)) return printable(failure.message);
  const failedReduces = Number(taskId.includes('_r_'));
  return `Task failed ${taskId}\nJob failed as tasks failed. failedMaps:${1 - failedReduces} failedReduces:${failedReduces}`;
}
