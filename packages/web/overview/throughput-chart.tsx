import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatBytes, KIB } from '#base';
import { formatDuration, percent } from '../data/format.ts';
import { useLive } from '../data/live.ts';
import { useQuery, withQuery } from '../data/navigation.ts';
import { Card, Choices } from '../parts/basics.tsx';

const SERIES = [
  { key: 'written', label: 'Written' },
  { key: 'processed', label: 'Processed by tasks' },
  { key: 'copied', label: 'Copied between workers' },
] as const;
const SPANS = [
  { label: '5 min', query: '', ms: 300_000 },
  { label: '1 hour', query: 'hour', ms: 3_600_000 },
];

const formatRate = (bytesPerSecond: number): string => `${formatBytes(bytesPerSecond)}/s`;

export function ThroughputChart(): VNode {
  const throughput = useLive('throughput', {}, () => 2500).value;
  const query = useQuery('span');
  const span = SPANS.find((each) => each.query === query) ?? SPANS[0]!;
  const [pointed, setPointed] = useState<number>();

  const intervalMs = throughput?.intervalMs || span.ms;
  const count = Math.round(span.ms / intervalMs);
  const series = SERIES.map(({ key, label }) => {
    const bytes = throughput?.[key].slice(-count) ?? [];
    return {
      key,
      label,
      total: bytes.reduce((a, b) => a + b, 0),
      rates: bytes.map((each) => each / (intervalMs / 1000)),
    };
  });
  // A power of two, so that the marks are round sizes.
  const top = 2 ** Math.ceil(Math.log2(Math.max(KIB, ...series.flatMap(({ rates }) => rates))));
  const choices = SPANS.map((each) => ({ ...each, href: withQuery({ span: each.query }), isCurrent: each === span }));

  return (
    <Card title="Throughput" aside={<Choices look="segments" label="Span" choices={choices} />}>
      <div class="chart">
        <div class="scale">
          {[top, top / 2, 0].map((rate) => (
            <span>{rate > 0 ? formatRate(rate) : 0}</span>
          ))}
        </div>
        <div
          class="plot"
          onPointerLeave={() => setPointed(undefined)}
          onPointerMove={({ clientX, currentTarget }) => {
            const { left, width } = currentTarget.getBoundingClientRect();
            setPointed(Math.min(count - 1, Math.max(0, Math.round(((clientX - left) / width) * (count - 1)))));
          }}
        >
          <svg viewBox={`0 0 ${Math.max(1, count - 1)} 100`} preserveAspectRatio="none" aria-hidden="true">
            {series
              .filter(({ total }) => total > 0)
              .map(({ key, rates }) => {
                const points = rates.map((rate, at) => `${at},${100 - (100 * rate) / top}`).join(' ');
                return (
                  <g class={key}>
                    <polygon points={`0,100 ${points} ${count - 1},100`} />
                    <polyline points={points} />
                  </g>
                );
              })}
          </svg>
          {pointed !== undefined && <div class="cursor" style={{ left: percent(pointed / (count - 1)) }} />}
          {series.every(({ total }) => total === 0) && <p>Nothing has moved in this time.</p>}
        </div>
        <div class="axis">
          <span>{span.label} ago</span>
          <span>{pointed !== undefined && `${formatDuration((count - pointed) * intervalMs)} ago`}</span>
          <span>now</span>
        </div>
      </div>
      <ul class="legend">
        {series.map(({ key, label, total, rates }) => (
          <li>
            <i class={key} />
            {label}{' '}
            <b>
              {rates.length === 0 ? '–' : pointed === undefined ? formatBytes(total) : formatRate(rates[pointed] ?? 0)}
            </b>
          </li>
        ))}
      </ul>
    </Card>
  );
}
