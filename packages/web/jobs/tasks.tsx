import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatBytes } from '#base';
import { formatDuration, visibleName, visibleText } from '../data/format.ts';
import { useLive } from '../data/live.ts';
import { useQuery, withQuery } from '../data/navigation.ts';
import { counted } from '../index.ts';
import { Badge, Card, Empty, Loaded, Name, Prose, type Tone } from '../parts/basics.tsx';
import { Filter, LongTable, useFiltered, type Column } from '../parts/table.tsx';
import type { JudgedAttempt } from './attempts.ts';

/** A reader who is this near the end of a log is taken to be following it. */
const FOLLOWING_PIXELS = 40;

const STATES: Record<JudgedAttempt['state'], { label: string; tone: Tone }> = {
  ACTIVE: { label: 'Running', tone: 'busy' },
  DONE: { label: 'Done', tone: 'good' },
  FAULTED: { label: 'Failed', tone: 'critical' },
  STOPPED: { label: 'Stopped', tone: 'quiet' },
};

export function remarksOn({ isStraggler, locality }: JudgedAttempt): string[] {
  return [
    isStraggler ? 'Straggler' : '',
    locality === 'rack' ? 'Data on another host' : '',
    locality === 'remote' ? 'Data on another rack' : '',
  ].filter(Boolean);
}

const COLUMNS: Column<JudgedAttempt>[] = [
  { title: 'Attempt', cell: ({ attemptId, title }) => <a href={withQuery({ attempt: attemptId })}>{title}</a> },
  {
    title: 'State',
    sortKey: ({ state }) => state,
    cell: ({ state, fraction }) => (
      <Badge tone={STATES[state].tone}>
        {STATES[state].label}
        {state === 'ACTIVE' && ` ${Math.floor(100 * fraction)}%`}
      </Badge>
    ),
  },
  { title: 'Host', class: 'optional', sortKey: ({ host }) => host, cell: ({ host }) => <Name of={host} /> },
  {
    title: 'Notes',
    class: 'main optional muted',
    cell: (attempt) => (
      <div class="badges">
        {attempt.hasLog && <Badge tone="quiet">Has a log</Badge>}
        {remarksOn(attempt).map((remark) => (
          <Badge tone="warning">{remark}</Badge>
        ))}
        <p>
          <Prose text={visibleName(attempt.note)} />
        </p>
      </div>
    ),
  },
  {
    title: 'Input',
    class: 'number optional',
    sortKey: ({ inputBytes }) => inputBytes,
    cell: ({ inputBytes }) => formatBytes(inputBytes),
  },
  {
    title: 'Duration',
    class: 'number',
    sortKey: ({ durationMs }) => durationMs,
    cell: ({ durationMs }) => formatDuration(durationMs),
  },
];

export function Tasks({ attempts }: { attempts: JudgedAttempt[] }): VNode {
  const wanted = useQuery('attempt');
  const rows = useFiltered(attempts, (each) =>
    [each.title, each.attemptId, each.host, STATES[each.state].label, each.note, ...remarksOn(each)].join(' '),
  );
  const shown =
    attempts.find(({ attemptId }) => attemptId === wanted) ??
    attempts.findLast(({ state }) => state === 'FAULTED') ??
    attempts.find(({ state, hasLog }) => state === 'ACTIVE' && hasLog) ??
    attempts.findLast(({ hasLog }) => hasLog);
  if (attempts.length === 0) {
    return (
      <Card>
        <Empty icon="clock" title="No task has started" />
      </Card>
    );
  }
  return (
    <>
      {shown && <Log key={shown.attemptId + shown.state} attempt={shown} isChosen={wanted !== ''} />}
      <Card>
        <header>
          <Filter label="Filter by task, host or state" />
          <span class="muted">{counted(rows.length, 'attempt')}</span>
        </header>
        <LongTable
          label="Attempts"
          columns={COLUMNS}
          rows={rows}
          keyOf={({ attemptId }) => attemptId}
          isSelected={(attempt) => attempt === shown}
        />
      </Card>
    </>
  );
}

function Log({ attempt, isChosen }: { attempt: JudgedAttempt; isChosen: boolean }): VNode {
  const { attemptId, title, state } = attempt;
  const log = useLive('log', { attemptId }, () => (state === 'ACTIVE' ? 1000 : undefined));
  const box = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);
  useLayoutEffect(() => {
    // The row that was chosen may be far below.
    if (isChosen && box.current!.getBoundingClientRect().top < 0) scrollTo(0, 0);
  }, [isChosen]);
  useLayoutEffect(() => {
    if (isFollowing.current) box.current!.scrollTop = box.current!.scrollHeight;
  }, [log.value]);
  return (
    <Card title={`Log of ${title.toLowerCase()}`} aside={<span class="muted optional">{attemptId}</span>}>
      <div
        class={`contents log ${state === 'ACTIVE' ? 'growing' : ''}`}
        ref={box}
        role="log"
        aria-label="Log"
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          isFollowing.current = scrollHeight - scrollTop - clientHeight < FOLLOWING_PIXELS;
        }}
      >
        <Loaded live={log}>
          {(text) => (text ? <pre>{visibleText(text)}</pre> : <p class="muted">It has printed nothing.</p>)}
        </Loaded>
      </div>
    </Card>
  );
}
