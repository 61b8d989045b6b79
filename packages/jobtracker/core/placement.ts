import type { Clock } from '#base';
import type { Task } from './task.ts';
import type { Locality, TaskSet } from './task-set.ts';
import { emptierFirst, type Tracker, type Trackers } from './trackers.ts';

/** A host is shunned once this many tasks have failed there and then succeeded elsewhere. */
const STRIKES_TO_SHUN = 2;

export interface Choice {
  task: Task;
  tracker: Tracker;
  locality: Locality;
}

/** Decides where one job's tasks go: near their data, after a short wait if need be, and away from bad hosts. */
export class Placement {
  /** When the job first passed up a slot for being far from its data, since it last got one nearby. */
  private holdingOutSinceMs: number | undefined;
  private readonly strikesByHost = new Map<string, number>();
  /** Those that have the job's files, and probably an idle process with its code. */
  private readonly warm = new WeakSet<Tracker>();

  constructor(
    private readonly trackers: Trackers,
    private readonly clock: Clock,
    private readonly localityWaitMs: number,
  ) {}

  /** A job that has had no slot since `starvedSinceMs` has done its waiting already. */
  choose(tasks: TaskSet, offered: readonly Tracker[], starvedSinceMs = Infinity): Choice | undefined {
    const free = offered.toSorted((a, b) => emptierFirst(a, b) || Number(this.warm.has(b)) - Number(this.warm.has(a)));
    const near = this.first(tasks, free, 'host');
    if (near) this.holdingOutSinceMs = undefined;
    const content = near ?? this.first(tasks, free, 'indifferent');
    if (content) return content;

    const nowMs = this.clock.monotonicMs();
    const waitedMs = nowMs - Math.min(starvedSinceMs, (this.holdingOutSinceMs ??= nowMs));
    if (waitedMs < this.localityWaitMs) return undefined;
    return (
      this.first(tasks, free, 'rack') ??
      (waitedMs < 2 * this.localityWaitMs ? undefined : this.first(tasks, free, 'remote'))
    );
  }

  /** A second attempt is only worth its slot on another host. */
  chooseForBackup(task: Task, free: readonly Tracker[]): Choice | undefined {
    const busyHosts = [...task.running].map(({ tracker }) => tracker.host);
    const others = free.filter(
      ({ host }) => !busyHosts.includes(host) && !this.isShunned(host) && !task.avoidedHosts.has(host),
    );
    const near = others.find(({ host }) => task.dataHosts.includes(host));
    const tracker = near ?? others[0];
    return tracker && { task, tracker, locality: near ? 'host' : 'remote' };
  }

  /** A task that succeeds shows that its earlier failures were the fault of their hosts. */
  learnFrom(task: Task, succeededOn: Tracker): void {
    this.warm.add(succeededOn);
    for (const host of new Set(task.failures.map((failure) => failure.host))) {
      if (host !== succeededOn.host) this.strikesByHost.set(host, (this.strikesByHost.get(host) ?? 0) + 1);
    }
  }

  private first(tasks: TaskSet, free: readonly Tracker[], locality: Locality): Choice | undefined {
    for (const tracker of free) {
      const { host } = tracker;
      // A bad host still beats none at all.
      if (this.isShunned(host) && this.hasGoodHost(() => true)) continue;
      const suits = ({ avoidedHosts }: Task): boolean =>
        !avoidedHosts.has(host) || !this.hasGoodHost((other) => !avoidedHosts.has(other));
      const task = tasks.find(tracker, locality, suits);
      if (task) return { task, tracker, locality };
    }
    return undefined;
  }

  private hasGoodHost(accepts: (host: string) => boolean): boolean {
    return this.trackers.all.some(({ host }) => !this.isShunned(host) && accepts(host));
  }

  private isShunned(host: string): boolean {
    return (this.strikesByHost.get(host) ?? 0) >= STRIKES_TO_SHUN;
  }
}
