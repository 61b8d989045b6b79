import type { VNode } from 'preact';
import { counted, formatNumber, type Job, type Phase } from '../index.ts';
import { Bar } from '../parts/basics.tsx';
import { hasEnded } from './job-summary.tsx';

export function Progress({ job }: { job: Job }): VNode {
  const step = job.steps > 1 ? `, step ${job.step + 1} of ${job.steps}` : '';
  const figure = (name: string, phase: Phase | null): VNode | null => {
    if (!phase?.total) return null;
    const { total, done, running, fraction } = phase;
    return (
      <section class="card figure" aria-label={name}>
        <h2>{name + step}</h2>
        <strong>{Math.floor(100 * fraction)}%</strong>
        <p>
          {formatNumber(done)} of {counted(total, 'task')} done
          {running > 0 && !hasEnded(job) && `, ${formatNumber(running)} running`}
        </p>
        <Bar fraction={fraction} label={name} tone={done === total ? 'good' : hasEnded(job) ? 'quiet' : 'busy'} />
      </section>
    );
  };
  return (
    <div class="figures">
      {figure('Map', job.maps)}
      {figure('Reduce', job.reduces)}
    </div>
  );
}
