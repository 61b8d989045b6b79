import type { VNode } from 'preact';
import { formatDuration } from '../data/format.ts';
import { jobAddress, type Job, type JobState } from '../index.ts';
import { Badge, Bar, Name, Time, type Tone } from '../parts/basics.tsx';
import type { IconName } from '../parts/icon.tsx';
import type { Column } from '../parts/table.tsx';

const STATES: Record<JobState, { label: string; tone: Tone; icon: IconName }> = {
  QUEUED: { label: 'Waiting', tone: 'warning', icon: 'clock' },
  RUNNING: { label: 'Running', tone: 'busy', icon: 'spinner' },
  SUCCEEDED: { label: 'Succeeded', tone: 'good', icon: 'check' },
  FAILED: { label: 'Failed', tone: 'critical', icon: 'cross' },
  KILLED: { label: 'Killed', tone: 'quiet', icon: 'stop' },
};

export const hasEnded = ({ state }: Job): boolean => state !== 'QUEUED' && state !== 'RUNNING';

export const elapsedMs = ({ submittedMs, finishedMs }: Job): number => (finishedMs || Date.now()) - submittedMs;

export function StateBadge({ job }: { job: Job }): VNode {
  const { label, tone, icon } = STATES[job.waitingFor ? 'QUEUED' : job.state];
  return (
    <Badge tone={tone} icon={icon}>
      {label}
    </Badge>
  );
}

function fractionOf({ step, steps, maps, reduces }: Job): number {
  const phases = [maps, reduces].filter((phase) => phase?.total);
  return (step + phases.reduce((sum, phase) => sum + phase!.fraction / phases.length, 0)) / steps;
}

export const JOB_COLUMNS: Column<Job>[] = [
  {
    title: 'Job',
    class: 'main',
    sortKey: ({ name }) => name,
    cell: ({ id, name }) => (
      <a class="titled" href={jobAddress(id)}>
        <Name of={name} />
        <small>{id}</small>
      </a>
    ),
  },
  {
    title: 'State',
    sortKey: ({ state }) => state,
    cell: (job) => (
      <div class="gauge" title={job.waitingFor ? `Waiting for ${job.waitingFor}` : undefined}>
        <StateBadge job={job} />
        {job.state === 'RUNNING' && <Bar fraction={fractionOf(job)} label="Progress" />}
      </div>
    ),
  },
  { title: 'User', class: 'optional muted', sortKey: ({ user }) => user, cell: ({ user }) => <Name of={user} /> },
  {
    title: 'Submitted',
    class: 'number optional muted',
    sortKey: ({ submittedMs }) => submittedMs,
    cell: ({ submittedMs }) => <Time ms={submittedMs} />,
  },
  { title: 'Duration', class: 'number optional', sortKey: elapsedMs, cell: (job) => formatDuration(elapsedMs(job)) },
];
