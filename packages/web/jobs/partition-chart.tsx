import type { VNode } from 'preact';
import { formatBytes } from '#base';
import { percent } from '../data/format.ts';
import { counted } from '../index.ts';
import { Badge, Card } from '../parts/basics.tsx';
import type { Partitions } from './attempts.ts';

/** More bars than this have no room for gaps or numbers. */
const SPACIOUS_BARS = 32;

export function PartitionChart({ partitions, steps }: { partitions: Partitions; steps: number }): VNode {
  const { step, sizes, largest, meanOfOthers, isSkewed } = partitions;
  const isDense = sizes.length > SPACIOUS_BARS;
  const verdict = <Badge tone={isSkewed ? 'warning' : 'good'}>{isSkewed ? 'Skewed' : 'Even'}</Badge>;
  return (
    <Card title={steps > 1 ? `Partition sizes of step ${step + 1}` : 'Partition sizes'} aside={verdict}>
      <div class="chart">
        <div class="scale">
          <span>{formatBytes(largest.bytes)}</span>
          <span>{formatBytes(largest.bytes / 2)}</span>
          <span>0</span>
        </div>
        <div class={`plot columns ${isDense ? 'dense' : ''}`}>
          {sizes.map(({ index, bytes }) => (
            <div key={index} title={`Partition ${index}: ${formatBytes(bytes)}`}>
              <i
                class={isSkewed && index === largest.index ? 'straggler' : 'reduce'}
                style={{ height: percent(bytes / largest.bytes) }}
              />
              {!isDense && <span>{index}</span>}
            </div>
          ))}
        </div>
        <div class="axis" />
      </div>
      <footer>
        Partition {largest.index} has {formatBytes(largest.bytes)}, against a mean of {formatBytes(meanOfOthers)} for{' '}
        {counted(sizes.length - 1, 'other')}.
        {isSkewed && ' If its reducer holds the job up, add a combiner, or split the most frequent keys.'}
      </footer>
    </Card>
  );
}
