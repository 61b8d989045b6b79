import assert from 'node:assert/strict';
import type { Clock } from '#base';
import { attemptIdOf } from '#client';
import { PRIORITIES, Settings } from '#config';
import { failure } from '#engine';
import type { proto } from '#rpc';
import { Counters, JOB_COUNTERS } from './counters.ts';
import type { Effect } from './effects.ts';
import { NO_PROGRESS, sizeOf, type JobPhase, type JobRecord } from './job-record.ts';
import { Placement, type Choice } from './placement.ts';
import { shouldRetry } from './retry-policy.ts';
import { Staging } from './staging.ts';
import { Step } from './step.ts';
import { summaryOf, type Attempt, type TaskResult } from './task.ts';
import type { Tracker, Trackers } from './trackers.ts';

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

/** What the scheduler shares with its jobs. */
export interface Surroundings {
  clock: Clock;
  trackers: Trackers;
  clusterSettings: Settings;
  effects: Effect[];
}

/** One job's way through its phases, and what the end of each attempt means for it. */
export class Job {
  readonly id: string;
  readonly user: string;
  readonly weight: number;
  /** Every attempt that holds a slot, even one that is being stopped. */
  readonly attempts = new Map<string, Attempt>();
  /** Since when it has had work waiting and nothing running. */
  starvedSinceMs: number | undefined;
  startedMs: number | undefined;
  /** Why the daemon cannot prepare, commit or clean up just now. */
  blockedBy = '';
  private readonly settings: Settings;
  private readonly placement: Placement;
  private readonly counters: Counters;
  private step: Step | undefined;
  private cleanUpRequested = false;

  constructor(
    private record: JobRecord,
    private readonly spec: proto.JobSpec,
    private readonly world: Surroundings,
  ) {
    this.id = record.status.id;
    this.user = record.status.user;
    this.settings = new Settings(spec.properties);
    this.weight = 2 ** PRIORITIES.indexOf(this.settings.get('priority'));
    this.placement = new Placement(world.trackers, world.clock, world.clusterSettings.get('localityWaitMs'));
    this.counters = new Counters(record.earlierCounters);
  }

  get phase(): JobPhase {
    return this.record.phase;
  }

  get pendingTasks(): number {
    return this.phase === 'running' ? this.step!.current.pending : 0;
  }

  /** Starts a queued job, or takes one up again after a restart. */
  start(): void {
    this.startedMs = this.world.clock.monotonicMs();
    if (this.phase === 'ending') return this.cleanUpWhenIdle();
    this.enter(this.phase === 'committing' ? 'committing' : 'preparing');
    this.world.effects.push({ kind: 'prepare', jobId: this.id, step: this.record.status.step });
  }

  prepared(plan: proto.StepPlan, saved: ReadonlyMap<string, TaskResult>): void {
    if (this.phase !== 'preparing' && this.phase !== 'committing') return;
    const { totalOrder } = this.spec.steps[this.record.status.step]!;
    this.step = new Step(this.record, plan, totalOrder, saved, this.world.trackers, this.world.effects);
    assert(this.phase !== 'committing' || this.step.writers.isComplete, 'a commit began before its tasks were saved');
    // Not saved: after a restart, a running job prepares again anyway.
    this.record = { ...this.record, phase: 'running', status: { ...this.record.status, ...sizeOf(plan) } };
    this.commitWhenComplete();
  }

  committed(): void {
    if (this.phase !== 'committing') return;
    const { status, earlierTasks } = this.record;
    if (status.step + 1 === status.steps) return this.end('SUCCEEDED', null);
    const { sets, counters } = this.step!;
    const after = (kind: proto.TaskKind): number => earlierTasks[kind] + sets[kind].tasks.length;
    this.counters.add(counters.list());
    this.step = undefined;
    this.record = {
      ...this.record,
      phase: 'preparing',
      status: { ...status, step: status.step + 1, maps: NO_PROGRESS, reduces: NO_PROGRESS },
      earlierTasks: { SETUP: after('SETUP'), MAP: after('MAP'), REDUCE: after('REDUCE') },
    };
    this.enter('preparing');
    this.world.effects.push(
      { kind: 'releaseMapOutputs', jobId: this.id },
      { kind: 'prepare', jobId: this.id, step: status.step + 1 },
    );
  }

  /** Ends the job from outside. It is too late once the last step's output is being published. */
  abort(outcome: 'FAILED' | 'KILLED', reason: proto.Failure): void {
    const { step, steps } = this.record.status;
    if (this.phase !== 'committing' || step + 1 < steps) this.end(outcome, reason);
  }

  end(outcome: NonNullable<JobRecord['outcome']>, reason: proto.Failure | null): void {
    if (this.record.outcome !== undefined) return;
    for (const attempt of this.attempts.values()) this.stop(attempt, 'The job ended.');
    this.record = { ...this.record, outcome, status: { ...this.record.status, failure: reason } };
    this.enter('ending');
    this.cleanUpWhenIdle();
  }

  cleanedUp(): void {
    const status = { ...this.record.status, state: this.record.outcome!, finishedMs: this.world.clock.wallMs() };
    this.record = { ...this.record, status };
    this.enter('ended');
  }

  /** Starts a waiting task on one of these trackers, if it will take any of them. */
  launchPending(free: readonly Tracker[]): boolean {
    return this.pendingTasks > 0 && this.launch(this.placement.choose(this.step!.current, free, this.starvedSinceMs));
  }

  launchBackups(): void {
    if (this.phase !== 'running') return;
    const { clock, clusterSettings, trackers } = this.world;
    for (const { task } of this.step!.current.stragglers(
      clock.monotonicMs(),
      clusterSettings.get('stragglerAfterMs'),
    )) {
      if (!this.settings.get(task.kind === 'REDUCE' ? 'speculateReduces' : 'speculateMaps')) return;
      if (this.launch(this.placement.chooseForBackup(task, trackers.free()))) this.count('Speculative attempts');
    }
  }

  attemptEnded(attempt: Attempt, end: proto.AttemptEnd): void {
    if (attempt.stopReason !== undefined) this.retire(attempt, 'STOPPED', attempt.stopReason);
    else if (!end.failure) this.succeeded(attempt, end);
    else if (end.failure.kind === 'FETCH') this.couldNotFetch(attempt, end.failure);
    else this.failed(attempt, { ...end.failure, attemptId: attempt.id, host: attempt.tracker.host });
  }

  trackerLost(tracker: Tracker): void {
    for (const attempt of tracker.attempts) {
      if (attempt.jobId !== this.id) continue;
      this.stop(attempt, `The TaskTracker on ${tracker.host} was lost.`);
      this.retire(attempt, 'STOPPED', attempt.stopReason!);
    }
    if (this.phase !== 'running') return;
    for (const task of this.step!.mapsWithOutput) if (task.result!.trackerId === tracker.id) this.step!.withdraw(task);
  }

  /** The attempt's task goes back in line, with no failure held against it. */
  stop(attempt: Attempt, reason: string): void {
    if (attempt.stopReason !== undefined) return;
    attempt.stopReason = reason;
    this.step!.sets[attempt.task.kind].ended(attempt);
    this.world.effects.push(
      { kind: 'killAttempt', trackerId: attempt.tracker.id, attemptId: attempt.id },
      { kind: 'fenceAttempt', jobId: this.id, attemptId: attempt.id },
    );
  }

  status(): proto.JobStatus {
    const { step, record } = this;
    const state = this.phase === 'ended' ? record.status.state : this.phase === 'queued' ? 'QUEUED' : 'RUNNING';
    if (!step) return { ...record.status, state };
    const running = Object.values(step.sets)
      .flatMap((set) => [...set.running])
      .filter(({ kind }) => kind !== 'SETUP');
    const live = running.map((task) => [...task.running][0]!.progress.counters);
    const counters = new Counters(this.counters.list(), step.counters.list(), ...live).list();
    return { ...record.status, state, maps: step.sets.MAP.progress(), reduces: step.sets.REDUCE.progress(), counters };
  }

  private launch(choice: Choice | undefined): boolean {
    if (!choice) return false;
    const { task, tracker, locality } = choice;
    const { clock, trackers, effects } = this.world;
    if (task.attemptsStarted === ATTEMPTS_PER_RESTART) {
      this.end(
        'FAILED',
        failure('MACHINE', `${task.id} was started ${ATTEMPTS_PER_RESTART} times, and never finished.`),
      );
      return false;
    }
    const id = attemptIdOf(task.id, this.record.restarts * ATTEMPTS_PER_RESTART + task.attemptsStarted++);
    const attempt: Attempt = {
      id,
      jobId: this.id,
      step: this.record.status.step,
      task,
      tracker,
      locality,
      startedMs: clock.monotonicMs(),
      startedWallMs: clock.wallMs(),
      progress: { attemptId: id, fraction: 0, inputBytes: 0, note: '', counters: [], log: '' },
      stopReason: undefined,
    };
    this.attempts.set(id, attempt);
    this.step!.sets[task.kind].started(attempt);
    this.starvedSinceMs = undefined;
    trackers.occupy(attempt);
    this.count(`Launched ${task.kind.toLowerCase()} tasks`);
    if (task.kind === 'MAP') this.count(LOCALITY_COUNTERS[locality]);
    const assignment = this.step!.assignmentOf(task, id, new Staging(this.id, this.spec.output).attempt(id));
    effects.push({ kind: 'launch', trackerId: tracker.id, assignment });
    return true;
  }

  /** The first attempt to finish wins its task, and only a winner's files are ever committed. */
  private succeeded(attempt: Attempt, { outputDigest, setupResult }: proto.AttemptEnd): void {
    const step = this.step!;
    const { task, tracker, progress } = attempt;
    const result: TaskResult = {
      attemptId: attempt.id,
      trackerId: tracker.id,
      trackerAddress: tracker.address,
      // A setup task maps a sample, whose records will be counted when they are mapped for real.
      counters: task.kind === 'SETUP' ? [] : progress.counters,
      outputDigest,
      setupResult: setupResult.toString('base64'),
    };
    if (step.contradictsReducers(task, result)) this.restartReducers(`${task.id} ran again and gave different output.`);
    step.accept(task, result);
    step.sets[task.kind].recordTiming(this.world.clock.monotonicMs() - attempt.startedMs, progress.inputBytes);
    this.placement.learnFrom(task, tracker.host);
    this.retire(attempt, 'DONE', progress.note);
    for (const rival of task.running) this.stop(rival, 'Another attempt finished first.');

    const maxCounters = this.settings.get('maxCounters');
    if (step.counters.size <= maxCounters + BUILT_IN_COUNTERS) return this.commitWhenComplete();
    this.end(
      'FAILED',
      failure('PROGRAM', `The job has more than ${maxCounters} counters, the limit in mapreduce.job.counters.max.`),
    );
  }

  private failed(attempt: Attempt, reason: proto.Failure): void {
    const { task } = attempt;
    task.failures.push(reason);
    task.avoidedHosts.add(reason.host);
    this.count(`Failed ${task.kind.toLowerCase()} tasks`);
    this.retire(attempt, 'FAULTED', reason.message);
    this.world.effects.push({ kind: 'fenceAttempt', jobId: this.id, attemptId: attempt.id });
    if (!shouldRetry(task, this.settings)) return this.end('FAILED', reason);
    const retried = [...this.record.status.retried, reason].slice(-RETRIED_FAILURES_SHOWN);
    this.record = { ...this.record, status: { ...this.record.status, retried } };
  }

  /** This counts against the maps, which run again, and not against the reducer. */
  private couldNotFetch(attempt: Attempt, reason: proto.Failure): void {
    const lost = new Set(reason.lostMapAttempts);
    this.count('Failed shuffles');
    this.retire(attempt, 'STOPPED', reason.message);
    for (const task of this.step!.mapsWithOutput.filter(({ result }) => lost.has(result!.attemptId))) {
      if (++task.fetchFailures > MAX_FETCH_FAILURES) {
        const advice = 'Check that the workers can reach each other, and that their scratch disks are sound.';
        return this.end('FAILED', { ...reason, advice, attemptId: attempt.id, host: attempt.tracker.host });
      }
      const source = this.world.trackers.get(task.result!.trackerId);
      if (source) task.avoidedHosts.add(source.host);
      this.step!.withdraw(task);
    }
  }

  private restartReducers(reason: string): void {
    for (const task of this.step!.sets.REDUCE.tasks) {
      for (const attempt of task.running) this.stop(attempt, reason);
      this.step!.withdraw(task);
    }
  }

  private retire(attempt: Attempt, state: proto.AttemptState, note: string): void {
    if (attempt.stopReason === undefined) this.step!.sets[attempt.task.kind].ended(attempt);
    this.attempts.delete(attempt.id);
    this.world.trackers.vacate(attempt);
    const summary = summaryOf(attempt, { state, note, finishedMs: this.world.clock.wallMs() });
    this.world.effects.push({ kind: 'saveAttempt', jobId: this.id, summary });
    if (this.phase === 'ending') this.cleanUpWhenIdle();
  }

  private commitWhenComplete(): void {
    const step = this.step!;
    if (!step.writers.isComplete) return;
    for (const attempt of this.attempts.values()) this.stop(attempt, 'It was no longer needed.');
    step.settle();
    this.enter('committing');
    this.world.effects.push({ kind: 'commit', jobId: this.id, step: this.record.status.step, winners: step.winners() });
  }

  /** So by the time a job is reported ended, its processes are gone. */
  private cleanUpWhenIdle(): void {
    if (this.attempts.size > 0 || this.cleanUpRequested) return;
    this.cleanUpRequested = true;
    this.world.effects.push({ kind: 'cleanUp', jobId: this.id });
  }

  private enter(phase: JobPhase): void {
    this.record = { ...this.record, phase };
    this.record = { ...this.record, status: this.status(), earlierCounters: this.counters.list() };
    this.blockedBy = '';
    this.world.effects.push({ kind: 'saveJob', record: this.record });
  }

  private count(name: string): void {
    this.counters.add([{ group: JOB_COUNTERS, name, value: 1 }]);
  }
}
