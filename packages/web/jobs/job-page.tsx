import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatDuration, visibleName } from '../data/format.ts';
import { useLive } from '../data/live.ts';
import { command } from '../data/requests.ts';
import { counted, filesAddress, JOB_TABS, jobAddress, type JobDetail, type JobTab } from '../index.ts';
import { Button, Choices, Facts, Loaded, Name, Notice, PathLink, Prose, Time, useTitle } from '../parts/basics.tsx';
import { Dialog, openDialog } from '../parts/dialog.tsx';
import { Icon } from '../parts/icon.tsx';
import { judge, partitionsOf } from './attempts.ts';
import { Counters } from './counters.tsx';
import { FailureNotice, Retries } from './failures.tsx';
import { elapsedMs, hasEnded, StateBadge } from './job-summary.tsx';
import { PartitionChart } from './partition-chart.tsx';
import { Progress } from './progress.tsx';
import { Settings } from './settings.tsx';
import { Tasks } from './tasks.tsx';
import { Timeline } from './timeline.tsx';

const TAB_LABELS = { overview: 'Overview', tasks: 'Tasks and logs', counters: 'Counters', settings: 'Settings' };

export function JobPage({ id, tab }: { id: string; tab: JobTab }): VNode {
  const live = useLive('job', { id }, (job) => (hasEnded(job) ? undefined : 500));
  useTitle(live.value?.name ?? id);
  return <Loaded live={live}>{(job) => <Job job={job} tab={tab} />}</Loaded>;
}

function Job({ job, tab }: { job: JobDetail; tab: JobTab }): VNode {
  const { id, name, user, state, output, failure, waitingFor, isOpen } = job;
  // A Java job's may be on another file system.
  const hasOutput = state === 'SUCCEEDED' && output.startsWith('/');
  const killing = (
    <Dialog title={`Kill ${visibleName(name)}?`} action="Kill the job" isDangerous act={() => command('kill', { id })}>
      <p>Its tasks are stopped, and their work is lost.</p>
    </Dialog>
  );
  const tabs = JOB_TABS.map((each) => ({
    label: TAB_LABELS[each],
    href: jobAddress(id, each),
    isCurrent: each === tab,
  }));
  return (
    <>
      <div class="heading">
        <nav class="breadcrumbs" aria-label="Path">
          <span>
            <a href="/jobs">Jobs</a>
          </span>
          <h1>
            <Name of={name} />
          </h1>
          <StateBadge job={job} />
        </nav>
        {hasOutput && (
          <a class="button primary" href={`${filesAddress(output)}?view=contents`}>
            View the output
            <Icon name="arrow" />
          </a>
        )}
        {isOpen && !hasEnded(job) && (
          <Button icon="stop" onClick={() => openDialog(killing)}>
            Kill
          </Button>
        )}
      </div>
      {failure && <FailureNotice job={job} failure={failure} />}
      {waitingFor && <Notice tone="warning" title={<Prose text={`Waiting for ${waitingFor}`} />} />}
      <Facts
        facts={{
          Id: id,
          User: <Name of={user} />,
          Submitted: <Time ms={job.submittedMs} />,
          Duration: formatDuration(elapsedMs(job)),
          Output: output && (hasOutput ? <PathLink path={output} /> : <Name of={output} />),
        }}
      />
      {isOpen ? (
        <>
          <Choices look="tabs" label="Views" choices={tabs} />
          <Tab job={job} tab={tab} />
        </>
      ) : (
        <>
          <Progress job={job} />
          <Notice tone="quiet" title="Only the job's user and the cluster's owner may see its tasks and logs." />
        </>
      )}
    </>
  );
}

function Tab({ job, tab }: { job: JobDetail; tab: JobTab }): VNode {
  const attempts = useMemo(() => judge(job.attempts, job.steps), [job]);
  if (tab === 'counters') return <Counters counters={job.counters} />;
  if (tab === 'settings') return <Settings id={job.id} />;
  const omission = job.attemptCount > attempts.length && (
    <p class="muted">
      Of {counted(job.attemptCount, 'attempt')}, these are the {counted(attempts.length, 'attempt')} that tell most:
      those that have not succeeded, then reducers, then the slowest.
    </p>
  );
  return (
    <>
      {tab === 'overview' ? (
        <>
          <Progress job={job} />
          <Timeline job={job} attempts={attempts} />
          {partitionsOf(attempts).map((partitions) => (
            <PartitionChart key={partitions.step} partitions={partitions} steps={job.steps} />
          ))}
          <Retries job={job} />
        </>
      ) : (
        <Tasks attempts={attempts} />
      )}
      {omission}
    </>
  );
}
