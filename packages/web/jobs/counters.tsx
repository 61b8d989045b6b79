import type { VNode } from 'preact';
import { formatBytes, KIB } from '#base';
import { visibleName } from '../data/format.ts';
import { formatNumber, type JobDetail } from '../index.ts';
import { Card, Empty, Name } from '../parts/basics.tsx';

export function Counters({ counters }: Pick<JobDetail, 'counters'>): VNode {
  if (counters.length === 0) {
    return (
      <Card>
        <Empty icon="clock" title="Nothing has been counted" />
      </Card>
    );
  }
  return (
    <div class="masonry">
      {[...new Set(counters.map(({ group }) => group))].map((group) => (
        <Card key={group} title={visibleName(group)}>
          <table class="table">
            <tbody>
              {counters
                .filter((counter) => counter.group === group)
                .map(({ name, value, long }) => (
                  <tr key={name}>
                    <td class="main">
                      <Name of={name} />
                    </td>
                    <td class="number muted optional">
                      {/\bbytes\b/i.test(name) && value >= KIB && formatBytes(value)}
                    </td>
                    <td class="number">{formatNumber(long ? BigInt(long) : value)}</td>
                  </tr>
                ))}
            </tbody>
          </table>
        </Card>
      ))}
    </div>
  );
}
