import { countersByGroup, explainFailure, hasEnded, percentOf } from '#client';
import { table } from '#hadoop/admin';
import type { proto } from '#rpc';

const ATTEMPT_STATES: Record<proto.AttemptState, string> = {
  ACTIVE: 'running',
  DONE: 'succeeded',
  FAULTED: 'failed',
  STOPPED: 'stopped',
};

export function listing(jobs: readonly proto.JobStatus[]): string[] {
  const rows = jobs.map((job) => [
    job.id,
    job.user,
    job.state,
    localTime(job.submittedMs),
    duration(job),
    job.name.replace(/\s/g, ' '),
  ]);
  return table(['JOB', 'USER', 'STATE', 'SUBMITTED', 'TOOK', 'NAME'], rows);
}

export function description(job: proto.JobStatus): string[] {
  const phase = (progress: proto.PhaseProgress | null): string =>
    progress?.total
      ? `${percentOf(progress)}%, ${progress.done} of ${progress.total} done, ${progress.running} running`
      : '';
  const facts = {
    Job: job.id,
    Name: job.name,
    User: job.user,
    State: job.state,
    Waiting: job.waitingFor && `for ${job.waitingFor}`,
    Submitted: localTime(job.submittedMs),
    Took: duration(job),
    Output: job.output,
    Step: job.steps > 1 ? `${job.step + 1} of ${job.steps}` : '',
    Maps: phase(job.maps),
    Reducers: phase(job.reduces),
  };
  return [
    ...Object.entries(facts).flatMap(([name, value]) => (value ? [`${`${name}:`.padEnd(11)}${value}`] : [])),
    ...(job.failure ? ['', explainFailure(job.failure)] : []),
    ...[...countersByGroup(job.counters)].flatMap(([group, counters]) => [
      '',
      group,
      ...counters.map(({ name, value, long }) => `  ${name}: ${long ?? value}`),
    ]),
  ];
}

export function attemptLog({ attemptId, host, state, note, log }: proto.AttemptSummary): string[] {
  const heading = `== ${attemptId} on ${host}: ${ATTEMPT_STATES[state]}${note && `. ${note}`}`;
  return log === '' ? [heading] : [heading, log.replace(/\n$/, '')];
}

function duration(job: proto.JobStatus): string {
  return hasEnded(job) ? `${((job.finishedMs - job.submittedMs) / 1000).toFixed(1)} s` : '';
}

function localTime(ms: number): string {
  // Sweden's convention is the ISO one, in the local time zone.
  return new Date(ms).toLocaleString('sv-SE');
}
