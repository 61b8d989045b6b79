import { metric, metricBy, type proto } from '#rpc';
import type { JobTracker } from './jobtracker.ts';

export function jobTrackerMetrics(jobtracker: JobTracker): proto.Metric[] {
  const jobs = jobtracker.list();
  const running = jobs.filter(({ state }) => state === 'RUNNING');
  const phases = running.flatMap(({ maps, reduces }) => [maps, reduces]).filter((phase) => phase !== null);
  const { trackers = [] } = jobtracker.activity();
  const sum = (values: (number | undefined)[]): number => values.reduce<number>((total, n = 0) => total + n, 0);
  return [
    metricBy('state', 'howdah_jobtracker_jobs', 'Jobs that have not ended.', [
      ['queued', jobs.filter(({ state }) => state === 'QUEUED').length],
      ['running', running.length],
    ]),
    metricBy('state', 'howdah_jobtracker_ended_jobs_total', 'Jobs that have ended.', jobtracker.endedJobs),
    metric(
      'howdah_jobtracker_waiting_tasks',
      'Tasks of running jobs that have yet to start.',
      sum(phases.map((phase) => phase.total - phase.running - phase.done)),
    ),
    metric('howdah_jobtracker_tasktrackers', 'TaskTrackers that are connected.', trackers.length),
    metric('howdah_jobtracker_slots', 'Tasks that can run at once.', sum(trackers.map(({ slots }) => slots))),
    metric('howdah_jobtracker_busy_slots', 'Attempts that are running.', sum(trackers.map(({ running }) => running))),
  ];
}
