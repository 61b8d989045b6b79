import type { VNode } from 'preact';
import { counted, formatNumber, type Job, type Phase } from '../index.ts';
import { Bar, Figure } from '../parts/basics.tsx';
import { hasEnded } from './job-summary.tsx';

export function Progress({ job }: { job: Job }): VNode {
  const step = job.steps > 1 ? `, step ${job.step + 1} of ${job.steps}` : '';
  const figure = (name: string, phase: Phase | null): VNode | null => {
    if (!phase?.total) return null;
    const { total, done, running, fraction } = phase;
    const tone = done === total ? 'good' : hasEnded(job) ? 'quiet' : 'busy';
    const underWay = running > 0 && !hasEnded(job) ? `, ${formatNumber(running)} running` : '';
    return (
      <Figure
        name={name + step}
        value={`${Math.floor(100 * fraction)}%`}
        note={`${formatNumber(done)} of ${counted(total, 'task')} done${underWay}`}
        bar={<Bar fraction={fraction} label={name} tone={tone} />}
      />
    );
  };
  return (
    <div class="figures">
      {figure('Map', job.maps)}
      {figure('Reduce', job.reduces)}
    </div>
  );
}
