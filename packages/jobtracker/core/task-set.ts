import type { proto } from '#rpc';
import type { Attempt, Task, TaskResult } from './task.ts';
import type { Tracker, Trackers } from './trackers.ts';

/** Nearest first. `indifferent` is for a task whose data is on no tracker's host. */
export type Locality = 'host' | 'indifferent' | 'rack' | 'remote';

/** A straggler has run this many times as long as its finished siblings did, for its amount of input. */
const STRAGGLER_FACTOR = 2;
/** Enough to judge stragglers by, without sorting every task's time at each tick. */
const TIMINGS_KEPT = 99;

/** The tasks of one kind in one step: which wait, which run and which are done. */
export class TaskSet {
  readonly running = new Set<Task>();
  done = 0;
  /** Stacks by place. A task is in several, and stale entries are dropped when they reach the top. */
  private readonly queues = new Map<string, Task[]>();
  private readonly timings: { durationMs: number; inputBytes: number }[] = [];

  constructor(
    readonly tasks: readonly Task[],
    private readonly trackers: Trackers,
  ) {
    for (const task of tasks.toReversed()) this.enqueue(task);
  }

  get pending(): number {
    return this.tasks.length - this.done - this.running.size;
  }

  get isComplete(): boolean {
    return this.done === this.tasks.length;
  }

  /** The next waiting task at that distance from the tracker, among those that `suits` accepts. */
  find(tracker: Tracker, locality: Locality, suits: (task: Task) => boolean): Task | undefined {
    const place = { host: tracker.host, rack: tracker.rack, indifferent: '', remote: '' }[locality];
    const queue = this.queues.get(`${locality}:${place}`) ?? [];
    while (queue.at(-1)?.isPending === false) queue.pop();
    return queue.findLast((task) => task.isPending && suits(task));
  }

  started(attempt: Attempt): void {
    attempt.task.running.add(attempt);
    this.running.add(attempt.task);
  }

  /** The attempt no longer counts. If that leaves its task with nothing, the task goes first in line. */
  ended(attempt: Attempt): void {
    const { task } = attempt;
    if (task.committer === attempt) task.committer = undefined;
    if (!task.running.delete(attempt) || task.running.size > 0) return;
    this.running.delete(task);
    if (task.isPending) this.enqueue(task);
  }

  complete(task: Task, result: TaskResult): void {
    task.result = result;
    this.done++;
  }

  withdraw(task: Task): void {
    task.result = undefined;
    this.done--;
    this.enqueue(task);
  }

  recordTiming(durationMs: number, inputBytes: number): void {
    if (this.timings.push({ durationMs, inputBytes }) > TIMINGS_KEPT) this.timings.shift();
  }

  /** Lone attempts that a fresh one would probably beat. A task with more input is allowed more time. */
  stragglers(nowMs: number, minimumMs: number): Attempt[] {
    if (this.pending > 0 || this.timings.length === 0) return [];
    const typicalMs = median(this.timings.map(({ durationMs }) => durationMs));
    const typicalBytes = Math.max(1, median(this.timings.map(({ inputBytes }) => inputBytes)));
    const lone = [...this.running].filter(({ running }) => running.size === 1).flatMap(({ running }) => [...running]);
    return lone.filter(({ startedMs, progress: { fraction, inputBytes } }) => {
      const elapsedMs = nowMs - startedMs;
      const expectedMs = typicalMs * Math.max(1, inputBytes / typicalBytes);
      return elapsedMs > Math.max(minimumMs, STRAGGLER_FACTOR * expectedMs) * (fraction > 0.9 ? 2 : 1);
    });
  }

  progress(): proto.PhaseProgress {
    const { done, running, tasks } = this;
    // An attempt that has read all its input is not done yet.
    const furthest = (task: Task): number =>
      Math.min(0.99, Math.max(...[...task.running].map(({ progress }) => progress.fraction)));
    const underWay = [...running].reduce((sum, task) => sum + furthest(task), 0);
    return {
      total: tasks.length,
      running: running.size,
      done,
      fraction: tasks.length === 0 ? 0 : (done + underWay) / tasks.length,
    };
  }

  private enqueue(task: Task): void {
    const hosts = task.dataHosts.filter((host) => this.trackers.rackOf(host) !== undefined);
    const places = hosts.flatMap((host) => [`host:${host}`, `rack:${this.trackers.rackOf(host)}`]);
    for (const place of new Set(hosts.length > 0 ? [...places, 'remote:'] : ['indifferent:'])) {
      const queue = this.queues.get(place);
      if (queue) queue.push(task);
      else this.queues.set(place, [task]);
    }
  }
}

function median(values: number[]): number {
  return values.sort((a, b) => a - b)[values.length >> 1]!;
}
