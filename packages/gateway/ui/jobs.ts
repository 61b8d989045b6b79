import { hasCode, HowdahError } from '#base';
import { jobIdOf, type JobClient } from '#client';
import type { proto } from '#rpc';
import type { Attempt, Job, JobDetail } from '#web';

/** Of a larger job, the page gets those that tell most. */
const MAX_ATTEMPTS = 3000;

function summaryOf(status: proto.JobStatus): Job {
  const { id, name, user, state, output, submittedMs, finishedMs, step, steps, maps, reduces, waitingFor } = status;
  return { id, name, user, state, output, submittedMs, finishedMs, step, steps, maps, reduces, waitingFor };
}

/** Newest first. */
export async function listJobs(jobs: JobClient): Promise<Job[]> {
  return (await jobs.list()).map(summaryOf).reverse();
}

export async function describeJob(jobs: JobClient, id: string): Promise<JobDetail> {
  // The status comes first, so a job that is shown as ended has no attempt that is shown as active.
  const status = await jobs.status(id);
  const { failure, retried, counters } = status;
  const attempts = await attemptsOf(jobs, id).catch((error: unknown) => {
    if (!hasCode(error, 'PERMISSION_DENIED')) throw error;
    return { isOpen: false, attempts: [], attemptCount: 0 };
  });
  return { ...summaryOf(status), failure, retried, counters, isOpen: true, ...attempts };
}

export async function logOf(jobs: JobClient, attemptId: string): Promise<string> {
  for await (const { log } of jobs.attempts(jobIdOf(attemptId), { attemptId })) return log;
  throw new HowdahError('NOT_FOUND', `There is no attempt ${attemptId}.`);
}

async function attemptsOf(jobs: JobClient, id: string): Promise<Pick<JobDetail, 'attempts' | 'attemptCount'>> {
  let attempts: Attempt[] = [];
  let attemptCount = 0;
  for await (const { log, ...summary } of jobs.attempts(id, { omitLogs: true })) {
    attemptCount++;
    const finishedMs = summary.finishedMs || Math.max(summary.startedMs, Date.now());
    if (attempts.push({ ...summary, finishedMs, hasLog: log !== '' }) === 2 * MAX_ATTEMPTS) {
      attempts = mostTelling(attempts);
    }
  }
  return { attempts: mostTelling(attempts).sort((a, b) => a.startedMs - b.startedMs), attemptCount };
}

/** Those that have not succeeded, then reducers, which show the partitions, and then the slowest. */
function mostTelling(attempts: Attempt[]): Attempt[] {
  const rankOf = ({ state, kind }: Attempt): number => (state !== 'DONE' ? 0 : kind === 'REDUCE' ? 1 : 2);
  const durationOf = ({ startedMs, finishedMs }: Attempt): number => finishedMs - startedMs;
  return attempts.sort((a, b) => rankOf(a) - rankOf(b) || durationOf(b) - durationOf(a)).slice(0, MAX_ATTEMPTS);
}
