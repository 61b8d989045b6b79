import { attemptIdOf } from '#client';
import type { Settings } from '#config';
import { failure } from '#engine';
import type { proto } from '#rpc';
import { JOB_COUNTERS, type Counters } from './counters.ts';
import type { Surroundings } from './effects.ts';
import type { JobRecord } from './job-record.ts';
import { Placement, type Choice } from './placement.ts';
import { shouldRetry } from './retry-policy.ts';
import type { Step } from './step.ts';
import { handlesRecords, summaryOf, type Attempt, type Task, type TaskResult } from './task.ts';
import type { TaskSet } from './task-set.ts';
import type { Tracker } from './trackers.ts';

/** Attempt numbers jump by this much at each restart, so a task gets fewer between two restarts. */
const ATTEMPTS_PER_RESTART = 1000;
const MAX_FETCH_FAILURES = 10;
const RETRIED_FAILURES_SHOWN = 10;
/** The engine's own counters do not count against a job's limit. */
const BUILT_IN_COUNTERS = 20;
const LOCALITY_COUNTERS = {
  host: 'Data-local map tasks',
  rack: 'Rack-local map tasks',
  remote: 'Other local map tasks',
  indifferent: 'Other local map tasks',
};

/** What attempts need of their job. */
export interface AttemptOwner {
  readonly id: string;
  readonly settings: Settings;
  readonly counters: Counters;
  /** There is one whenever an attempt counts. */
  readonly step: Step | undefined;
  fail(reason: proto.Failure): void;
}

/** Starts and stops one job's attempts, and decides what the end of each means for its task. */
export class JobAttempts {
  /** Every attempt that holds a slot, even one that is being stopped. */
  readonly all = new Map<string, Attempt>();
  /** The latest failures that were tried again. */
  retried: proto.Failure[];
  private readonly placement: Placement;
  private readonly firstNumber: number;

  constructor(
    private readonly job: AttemptOwner,
    { restarts, status }: JobRecord,
    private readonly world: Surroundings,
  ) {
    this.retried = status.retried;
    this.firstNumber = restarts * ATTEMPTS_PER_RESTART;
    this.placement = new Placement(world.trackers, world.clock, world.clusterSettings.get('localityWaitMs'));
  }

  /** Starts one of these tasks on one of these trackers, if any will take any. */
  launchPending(tasks: TaskSet, free: readonly Tracker[], starvedSinceMs: number | undefined): boolean {
    return this.launch(this.placement.choose(tasks, free, starvedSinceMs));
  }

  launchBackups(tasks: TaskSet): void {
    const { clock, clusterSettings, trackers } = this.world;
    for (const { task } of tasks.stragglers(clock.monotonicMs(), clusterSettings.get('stragglerAfterMs'))) {
      if (!this.job.settings.get(task.kind === 'REDUCE' ? 'speculateReduces' : 'speculateMaps')) return;
      if (task.committer) continue;
      if (this.launch(this.placement.chooseForBackup(task, trackers.free()))) this.count('Speculative attempts');
    }
  }

  /** Makes the attempt its task's committer, unless it has been stopped. Its rivals are, so no two ever commit at once. */
  chooseToCommit(attempt: Attempt): boolean {
    const { task } = attempt;
    if (attempt.stopReason !== undefined || task.committer) return false;
    for (const rival of task.running) if (rival !== attempt) this.stop(rival, 'Another attempt finished first.');
    task.committer = attempt;
    this.step.supersede(task);
    return true;
  }

  ended(attempt: Attempt, end: proto.AttemptEnd): void {
    if (attempt.stopReason !== undefined) this.retire(attempt, 'STOPPED', attempt.stopReason);
    else if (!end.failure) this.succeeded(attempt, end);
    else if (end.failure.kind === 'FETCH') this.couldNotFetch(attempt, end.failure);
    else this.failed(attempt, { ...end.failure, attemptId: attempt.id, host: attempt.tracker.host });
  }

  trackerLost(tracker: Tracker): void {
    for (const attempt of tracker.attempts) {
      if (attempt.jobId !== this.job.id) continue;
      this.stop(attempt, `The TaskTracker on ${tracker.host} was lost.`);
      this.retire(attempt, 'STOPPED', attempt.stopReason!);
    }
  }

  /** The attempt's task goes back in line, with no failure held against it. */
  stop(attempt: Attempt, reason: string): void {
    if (attempt.stopReason !== undefined) return;
    attempt.stopReason = reason;
    this.step.sets[attempt.task.kind].ended(attempt);
    this.world.effects.push({ kind: 'killAttempt', trackerId: attempt.tracker.id, attemptId: attempt.id });
    this.abandon(attempt);
  }

  stopAll(reason: string): void {
    for (const attempt of this.all.values()) this.stop(attempt, reason);
  }

  private get step(): Step {
    return this.job.step!;
  }

  private launch(choice: Choice | undefined): boolean {
    if (!choice) return false;
    const { task, tracker, locality } = choice;
    const { clock, trackers, effects } = this.world;
    if (task.attemptsStarted === ATTEMPTS_PER_RESTART) {
      this.job.fail(failure('MACHINE', `${task.id} was started ${ATTEMPTS_PER_RESTART} times, and never finished.`));
      return false;
    }
    const id = attemptIdOf(task.id, this.firstNumber + task.attemptsStarted++);
    const attempt: Attempt = {
      id,
      jobId: this.job.id,
      step: this.step.index,
      task,
      tracker,
      locality,
      startedMs: clock.monotonicMs(),
      startedWallMs: clock.wallMs(),
      progress: { attemptId: id, fraction: 0, inputBytes: 0, note: '', counters: [], log: '' },
      stopReason: undefined,
    };
    this.all.set(id, attempt);
    this.step.sets[task.kind].started(attempt);
    trackers.occupy(attempt);
    this.countTask('Launched', task);
    if (task.kind === 'MAP') this.count(LOCALITY_COUNTERS[locality]);
    effects.push({ kind: 'launch', trackerId: tracker.id, assignment: this.step.assignmentOf(task, id) });
    return true;
  }

  /** The first attempt to finish wins its task, and only a winner's files are ever committed. */
  private succeeded(attempt: Attempt, { outputDigest, setupResult }: proto.AttemptEnd): void {
    const { step } = this;
    const { task, tracker, progress } = attempt;
    const result: TaskResult = {
      attemptId: attempt.id,
      trackerId: tracker.id,
      trackerAddress: tracker.address,
      // A setup task may map a sample, whose records will be counted when they are mapped for real.
      counters: handlesRecords(task) ? progress.counters : [],
      outputDigest,
      setupResult: setupResult.toString('base64'),
    };
    if (step.contradictsReducers(task, result)) this.restartReducers(`${task.id} ran again and gave different output.`);
    step.accept(task, result);
    step.sets[task.kind].recordTiming(this.world.clock.monotonicMs() - attempt.startedMs, progress.inputBytes);
    this.placement.learnFrom(task, tracker);
    this.retire(attempt, 'DONE', progress.note);
    for (const rival of task.running) this.stop(rival, 'Another attempt finished first.');

    const maxCounters = this.job.settings.get('maxCounters');
    if (step.counters.size <= maxCounters + BUILT_IN_COUNTERS) return;
    this.job.fail(
      failure('PROGRAM', `The job has more than ${maxCounters} counters, the limit in mapreduce.job.counters.max.`),
    );
  }

  private failed(attempt: Attempt, reason: proto.Failure): void {
    const { task } = attempt;
    task.failures.push(reason);
    task.avoidedHosts.add(reason.host);
    this.countTask('Failed', task);
    this.retire(attempt, 'FAULTED', reason.message);
    this.abandon(attempt);
    if (shouldRetry(task, this.job.settings)) this.retried = [...this.retried, reason].slice(-RETRIED_FAILURES_SHOWN);
    else this.job.fail(reason);
  }

  /** This counts against the maps, which run again, and not against the reducer. */
  private couldNotFetch(attempt: Attempt, reason: proto.Failure): void {
    const lost = new Set(reason.lostMapAttempts);
    this.count('Failed shuffles');
    this.retire(attempt, 'STOPPED', reason.message);
    this.abandon(attempt);
    for (const task of this.step.mapsWithOutput.filter(({ result }) => lost.has(result!.attemptId))) {
      if (++task.fetchFailures > MAX_FETCH_FAILURES) {
        const advice = 'Check that the workers can reach each other, and that their scratch disks are sound.';
        return this.job.fail({ ...reason, advice, attemptId: attempt.id, host: attempt.tracker.host });
      }
      const source = this.world.trackers.get(task.result!.trackerId);
      if (source) task.avoidedHosts.add(source.host);
      this.step.withdraw(task);
    }
  }

  private restartReducers(reason: string): void {
    for (const task of this.step.sets.REDUCE.tasks) {
      for (const attempt of task.running) this.stop(attempt, reason);
      this.step.withdraw(task);
    }
  }

  private abandon({ id, task }: Attempt): void {
    if (handlesRecords(task)) this.step.abandoned.push(id);
    this.world.effects.push({ kind: 'fenceAttempt', jobId: this.job.id, attemptId: id });
  }

  private retire(attempt: Attempt, state: proto.AttemptState, note: string): void {
    if (attempt.stopReason === undefined) this.step.sets[attempt.task.kind].ended(attempt);
    this.all.delete(attempt.id);
    this.world.trackers.vacate(attempt);
    const summary = summaryOf(attempt, { state, note, finishedMs: this.world.clock.wallMs() });
    this.world.effects.push({ kind: 'saveAttempt', jobId: this.job.id, summary });
  }

  private countTask(event: string, task: Task): void {
    if (handlesRecords(task)) this.count(`${event} ${task.kind.toLowerCase()} tasks`);
  }

  private count(name: string): void {
    this.job.counters.add([{ group: JOB_COUNTERS, name, value: 1 }]);
  }
}
