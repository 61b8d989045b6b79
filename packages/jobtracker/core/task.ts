import type { proto } from '#rpc';
import type { Locality } from './task-set.ts';
import type { Tracker } from './trackers.ts';

/** What the winning attempt of a task left behind. */
export interface TaskResult {
  attemptId: string;
  trackerId: string;
  trackerAddress: string;
  counters: proto.Counter[];
  outputDigest: number;
  /** Base64. */
  setupResult: string;
  /** A later attempt has been let commit, so the files of this one may be gone. */
  superseded?: true;
}

export class Task {
  readonly running = new Set<Attempt>();
  readonly failures: proto.Failure[] = [];
  /** Hosts where it failed, or from which its output could not be fetched. */
  readonly avoidedHosts = new Set<string>();
  result: TaskResult | undefined;
  /** The latest result, even if its output has been lost since. Reducers may have read it by then. */
  accepted: TaskResult | undefined;
  /** The running attempt that has been chosen to commit. */
  committer: Attempt | undefined;
  isRepeatable = true;
  attemptsStarted = 0;
  fetchFailures = 0;

  constructor(
    readonly id: string,
    readonly kind: proto.TaskKind,
    readonly index: number,
    readonly dataHosts: readonly string[],
  ) {}

  get isPending(): boolean {
    return this.result === undefined && this.running.size === 0;
  }
}

export function handlesRecords({ kind }: Task): boolean {
  return kind === 'MAP' || kind === 'REDUCE';
}

export interface Attempt {
  readonly id: string;
  readonly jobId: string;
  readonly step: number;
  readonly task: Task;
  readonly tracker: Tracker;
  readonly locality: Locality;
  readonly startedMs: number;
  readonly startedWallMs: number;
  progress: proto.AttemptProgress;
  /** Set once it has been told to stop. It keeps its slot until it has, but nothing it reports counts any more. */
  stopReason: string | undefined;
}

export function summaryOf(
  attempt: Attempt,
  ending?: Pick<proto.AttemptSummary, 'state' | 'finishedMs' | 'note'>,
): proto.AttemptSummary {
  const { id, task, step, tracker, locality, startedWallMs, progress } = attempt;
  return {
    attemptId: id,
    kind: task.kind,
    step,
    index: task.index,
    host: tracker.host,
    state: 'ACTIVE',
    startedMs: startedWallMs,
    finishedMs: 0,
    note: progress.note,
    log: progress.log,
    locality: task.kind === 'MAP' && locality !== 'indifferent' ? locality : '',
    inputBytes: progress.inputBytes,
    fraction: progress.fraction,
    ...ending,
  };
}
