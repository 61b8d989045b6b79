import type { VNode } from 'preact';
import { formatBytes } from '#base';
import { formatDuration, percent } from '../data/format.ts';
import { counted, formatNumber, type Job } from '../index.ts';
import { Card, Empty, Name } from '../parts/basics.tsx';
import { lanesByHost, type JudgedAttempt } from './attempts.ts';
import { logAddress } from './failures.tsx';
import { remarksOn } from './tasks.tsx';

const MOST_TICKS = 6;
const TICK_STEPS_MS = [10, 20, 50, 100, 200, 500].concat(
  [1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 21_600, 86_400].map((seconds) => 1000 * seconds),
);

/** How a bar shows each trait, by its class. */
const TRAITS: { class: string; label: string; holds: (attempt: JudgedAttempt) => boolean }[] = [
  { class: 'map', label: 'Map', holds: ({ kind }) => kind === 'MAP' },
  { class: 'reduce', label: 'Reduce', holds: ({ kind }) => kind === 'REDUCE' },
  { class: 'chore', label: 'Setup or commit', holds: ({ kind }) => kind !== 'MAP' && kind !== 'REDUCE' },
  { class: 'straggler', label: 'Straggler', holds: ({ isStraggler }) => isStraggler },
  { class: 'faulted', label: 'Failed', holds: ({ state }) => state === 'FAULTED' },
  { class: 'stopped', label: 'Stopped', holds: ({ state }) => state === 'STOPPED' },
  { class: 'retry', label: 'Retry or backup', holds: ({ isRetry }) => isRetry },
  { class: 'far', label: 'Away from its data', holds: ({ isFarFromData }) => isFarFromData },
];

export function Timeline({ job, attempts }: { job: Job; attempts: JudgedAttempt[] }): VNode {
  if (attempts.length === 0) {
    return (
      <Card title="Timeline">
        <Empty icon="clock" title="No task has started" />
      </Card>
    );
  }
  const startMs = Math.min(job.submittedMs, attempts[0]!.startedMs);
  const spanMs = Math.max(job.finishedMs, ...attempts.map(({ finishedMs }) => finishedMs), startMs + 1) - startMs;
  const stepMs = TICK_STEPS_MS.find((step) => spanMs / step < MOST_TICKS) ?? spanMs / MOST_TICKS;
  const ticks = Array.from({ length: Math.ceil((0.95 * spanMs) / stepMs) }, (_, index) => index * stepMs);

  // The table of tasks has the same links, so the keyboard need not pass through these.
  const bar = (attempt: JudgedAttempt): VNode => (
    <a
      key={attempt.attemptId}
      class={TRAITS.flatMap((trait) => (trait.holds(attempt) ? [trait.class] : [])).join(' ')}
      style={{ left: percent((attempt.startedMs - startMs) / spanMs), width: percent(attempt.durationMs / spanMs) }}
      href={logAddress(job.id, attempt.attemptId)}
      title={describe(attempt)}
      tabIndex={-1}
    />
  );
  return (
    <Card title="Timeline" aside={<span class="muted">{localityOf(attempts)}</span>}>
      <div class="timeline">
        {lanesByHost(attempts).map(({ host, lanes }) => (
          <div key={host} role="group" aria-label={host}>
            <Name of={host} />
            <div class="lanes" style={{ backgroundSize: percent(stepMs / spanMs) }}>
              {lanes.map((lane) => (
                <div class="lane">{lane.map(bar)}</div>
              ))}
            </div>
          </div>
        ))}
        <div>
          <div class="ticks">
            {ticks.map((ms) => (
              <span style={{ left: percent(ms / spanMs) }}>{ms === 0 ? 0 : formatDuration(ms)}</span>
            ))}
          </div>
        </div>
      </div>
      <ul class="legend">
        {TRAITS.filter((trait) => attempts.some(trait.holds)).map((trait) => (
          <li>
            <i class={trait.class} />
            {trait.label} <b>{formatNumber(attempts.filter(trait.holds).length)}</b>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function describe(attempt: JudgedAttempt): string {
  const { title, durationMs, inputBytes, note } = attempt;
  const facts = `${title}: ${formatDuration(durationMs)}, ${formatBytes(inputBytes)}`;
  return [facts, ...remarksOn(attempt), note].filter(Boolean).join('\n');
}

function localityOf(attempts: JudgedAttempt[]): string {
  const placed = attempts.filter(({ locality }) => locality !== '');
  const near = placed.filter(({ isFarFromData }) => !isFarFromData).length;
  return placed.length === 0 ? '' : `${formatNumber(near)} of ${counted(placed.length, 'map')} ran beside the data`;
}
