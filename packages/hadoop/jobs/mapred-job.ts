import { HowdahError } from '#base';
import { hasEnded, percentOf, type JobClient } from '#client';
import type { proto } from '#rpc';
import { formatCounters } from '../streaming/job-log.ts';
import { attemptLogs } from './attempt-logs.ts';
import { counterValue } from './counter-names.ts';
import { jobTool, killAndWait, table } from './job-tool.ts';

const COLUMN_WIDTHS = { JobId: 23, JobName: 40, State: 10, StartTime: 14, UserName: 12, Queue: 12 };

const ATTEMPT_STATES = new Map<string, proto.AttemptState>([
  ['running', 'ACTIVE'],
  ['completed', 'DONE'],
  ['failed', 'FAULTED'],
  ['killed', 'STOPPED'],
]);

const USAGE = `Usage: mapred job -list [all]
       mapred job -status JOB
       mapred job -counter JOB GROUP NAME
       mapred job -kill JOB
       mapred job -logs JOB [ATTEMPT]
       mapred job -list-attempt-ids JOB MAP|REDUCE ${[...ATTEMPT_STATES.keys()].join('|')}`;

export const runMapredJob = jobTool(USAGE, ([option, ...operands]) => {
  const [id = '', second = '', third = ''] = operands;
  // An option and the number of its operands.
  switch (`${option}/${operands.length}`) {
    case '-list/0':
      return (jobs) => list(jobs, (job) => !hasEnded(job));
    case '-list/1':
      return id === 'all' ? (jobs) => list(jobs, () => true) : undefined;
    case '-status/1':
      return (jobs) => report(jobs, id);
    case '-counter/3':
      return (jobs) => counter(jobs, id, second, third);
    case '-kill/1':
      return (jobs) => kill(jobs, id);
    case '-logs/1':
      return (jobs) => attemptLogs(jobs, id, {});
    case '-logs/2':
      return (jobs) => attemptLogs(jobs, id, { attemptIds: [second] });
    case '-list-attempt-ids/3': {
      const [kind, state] = [second.toUpperCase(), ATTEMPT_STATES.get(third.toLowerCase())];
      return state && (kind === 'MAP' || kind === 'REDUCE') ? (jobs) => attemptIds(jobs, id, kind, state) : undefined;
    }
    default:
      return undefined;
  }
});

async function* list(jobs: JobClient, isListed: (job: proto.JobStatus) => boolean): AsyncGenerator<string> {
  const rows = (await jobs.list())
    .filter(isListed)
    .map((job) => [
      job.id,
      job.name.slice(0, COLUMN_WIDTHS.JobName),
      stateOf(job),
      job.submittedMs,
      job.user,
      'default',
    ]);
  yield `Total jobs:${rows.length}`;
  yield* table(COLUMN_WIDTHS, rows);
}

async function* report(jobs: JobClient, id: string): AsyncGenerator<string> {
  const job = await jobs.status(id);
  const completion = (phase: proto.PhaseProgress | null): string => {
    const fraction = job.state === 'SUCCEEDED' ? 1 : percentOf(phase) / 100;
    return Number.isInteger(fraction) ? fraction.toFixed(1) : String(fraction);
  };
  yield* [
    '',
    `Job: ${id}`,
    `Number of maps: ${job.maps?.total ?? 0}`,
    `Number of reduces: ${job.reduces?.total ?? 0}`,
    `map() completion: ${completion(job.maps)}`,
    `reduce() completion: ${completion(job.reduces)}`,
    `Job state: ${stateOf(job)}`,
    `reason for failure: ${job.failure?.message ?? ''}`,
    formatCounters(job.counters),
  ];
}

async function* counter(jobs: JobClient, id: string, group: string, name: string): AsyncGenerator<string> {
  yield counterValue((await jobs.status(id)).counters, group, name);
}

async function* kill(jobs: JobClient, id: string): AsyncGenerator<string> {
  const job = await jobs.status(id);
  const ending = hasEnded(job) ? job.state : await killAndWait(jobs, id);
  if (ending !== 'KILLED')
    throw new HowdahError('BAD_STATE', `Could not kill the job ${id}, as it has already ${ending.toLowerCase()}.`);
  yield hasEnded(job) ? `The job ${id} has already been killed.` : `Killed job ${id}`;
}

async function* attemptIds(
  jobs: JobClient,
  id: string,
  kind: proto.TaskKind,
  state: proto.AttemptState,
): AsyncGenerator<string> {
  for await (const attempt of jobs.attempts(id))
    if (attempt.kind === kind && attempt.state === state) yield attempt.attemptId;
}

function stateOf({ state }: proto.JobStatus): string {
  return state === 'QUEUED' ? 'PREP' : state;
}
