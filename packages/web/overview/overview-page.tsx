import type { VNode } from 'preact';
import { formatBytes } from '#base';
import { useLive, type Live } from '../data/live.ts';
import { counted, formatNumber, type Cluster, type Job, type Problem, type Visitor } from '../index.ts';
import { ExampleForm } from '../jobs/example-form.tsx';
import { hasEnded, JOB_COLUMNS } from '../jobs/job-summary.tsx';
import { Bar, Card, Figure, Loaded, Notice, Prose, useTitle } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { Table } from '../parts/table.tsx';
import { Hosts } from './hosts.tsx';
import { Repair } from './repair.tsx';
import { SpaceBar } from './space-bar.tsx';
import { ThroughputChart } from './throughput-chart.tsx';

const LATEST_JOBS = 4;

export function OverviewPage({ cluster, visitor }: { cluster: Live<Cluster>; visitor: Visitor }): VNode {
  useTitle('Cluster');
  const jobs = useLive('jobs', {}, () => 2000).value;
  return (
    <>
      <div class="heading">
        <h1>Cluster</h1>
        <a class="button" href="/files/">
          <Icon name="folder" />
          Browse the file system
        </a>
      </div>
      <Loaded live={cluster}>
        {(known) => (
          <>
            {known.problems.map((problem) => (
              <ProblemNotice problem={problem} />
            ))}
            {jobs?.length === 0 && (
              <Card title="Run your first job">
                <ExampleForm home={visitor.home} />
              </Card>
            )}
            <Figures cluster={known} jobs={jobs} />
            {known.storage && <Repair storage={known.storage} />}
            <ThroughputChart />
            <Hosts hosts={known.hosts} />
            {jobs && jobs.length > 0 && (
              <Card title="Latest jobs" aside={<a href="/jobs">All jobs</a>}>
                <Table label="Latest jobs" columns={JOB_COLUMNS} rows={jobs.slice(0, LATEST_JOBS)} keyOf={idOf} />
              </Card>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}

export function ProblemNotice({ problem: { severity, title, detail } }: { problem: Problem }): VNode {
  return (
    <Notice tone={severity} title={title}>
      <p>
        <Prose text={detail} />
      </p>
    </Notice>
  );
}

const idOf = ({ id }: Job): string => id;

function Figures({ cluster, jobs = [] }: { cluster: Cluster; jobs: Job[] | undefined }): VNode {
  const { storage, slots, hosts, problems } = cluster;
  const daemons = hosts.flatMap((host) => host.daemons);
  const ready = daemons.filter((daemon) => daemon.ready).length;
  const health = problems[0]?.severity ?? 'good';
  const space = storage?.space;
  const unfinished = jobs.filter((job) => !hasEnded(job)).length;
  return (
    <div class="figures">
      <Figure
        name="Health"
        value={<span class={`health ${health}`}>{HEALTH_WORDS[health]}</span>}
        note={daemons[0] && `${ready} of ${counted(daemons.length, 'daemon')} ready`}
      />
      <Figure
        name="Storage"
        value={space && formatBytes(space.used)}
        note={space && `${formatBytes(space.remaining)} free of ${formatBytes(space.capacity)}`}
        bar={space && <SpaceBar space={space} />}
      />
      <Figure
        name="Files"
        value={storage && formatNumber(storage.files)}
        note={storage && `${counted(storage.blocks, 'block')}, ${counted(storage.directories, 'folder')}`}
      />
      <Figure
        name="Task slots in use"
        value={slots && `${slots.running} of ${slots.total}`}
        note={slots && (unfinished > 0 ? `${counted(unfinished, 'job')} under way` : 'No job is running')}
        bar={slots && <Bar fraction={slots.running / slots.total} label="Slots in use" />}
      />
    </div>
  );
}

const HEALTH_WORDS = { good: 'Healthy', warning: 'Degraded', critical: 'Failing' };
