import type { VNode } from 'preact';
import { useLive } from '../data/live.ts';
import { useQuery, withQuery } from '../data/navigation.ts';
import { formatNumber, type Job } from '../index.ts';
import { Card, Choices, Empty, Loaded, useTitle } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { Filter, LongTable, useFiltered } from '../parts/table.tsx';
import { hasEnded, JOB_COLUMNS } from './job-summary.tsx';

const GROUPS = [
  { query: '', label: 'All', holds: (): boolean => true },
  { query: 'running', label: 'Running', holds: (job: Job): boolean => !hasEnded(job) },
  { query: 'failed', label: 'Failed', holds: (job: Job): boolean => job.state === 'FAILED' },
];

export function JobsPage(): VNode {
  useTitle('Jobs');
  return (
    <>
      <div class="heading">
        <h1>Jobs</h1>
        <a class="button" href="/run">
          <Icon name="play" />
          Run an example
        </a>
      </div>
      <Card>
        <Loaded live={useLive('jobs', {}, () => 1000)}>
          {(jobs) =>
            jobs.length > 0 ? (
              <JobTable jobs={jobs} />
            ) : (
              <Empty icon="play" title="No job has run yet">
                <p>
                  Jobs appear here as soon as they are submitted, with <code>howdah run</code>,{' '}
                  <code>howdah streaming</code> or <code>hadoop jar</code>.
                </p>
              </Empty>
            )
          }
        </Loaded>
      </Card>
    </>
  );
}

function JobTable({ jobs }: { jobs: Job[] }): VNode {
  const query = useQuery('state');
  const group = GROUPS.find((each) => each.query === query) ?? GROUPS[0]!;
  const rows = useFiltered(jobs, ({ id, name, user }) => `${id} ${name} ${user}`).filter(group.holds);
  const choices = GROUPS.map((each) => ({
    label: `${each.label} ${formatNumber(jobs.filter(each.holds).length)}`,
    href: withQuery({ state: each.query, page: '' }),
    isCurrent: each === group,
  }));
  return (
    <>
      <header>
        <Filter label="Filter by name, id or user" />
        <Choices look="segments" label="States" choices={choices} />
      </header>
      <LongTable label="Jobs" columns={JOB_COLUMNS} rows={rows} keyOf={({ id }) => id} />
      {rows.length === 0 && <Empty icon="play" title="No job matches" />}
    </>
  );
}
