import assert from 'node:assert/strict';
import { PRIORITIES, Settings } from '#config';
import { failure } from '#engine';
import type { proto } from '#rpc';
import { Counters } from './counters.ts';
import type { Surroundings } from './effects.ts';
import { JobAttempts, type AttemptOwner } from './job-attempts.ts';
import { NO_PROGRESS, sizeOf, type JobPhase, type JobRecord } from './job-record.ts';
import { Step } from './step.ts';
import type { Attempt, TaskResult } from './task.ts';
import type { TaskSet } from './task-set.ts';
import type { Tracker } from './trackers.ts';

/** How long a Java job that has failed or been killed waits for a slot in which to run its abortJob. */
const ABORT_PATIENCE_MS = 30_000;

/** One job's way through its phases. */
export class Job implements AttemptOwner {
  readonly id: string;
  readonly user: string;
  readonly weight: number;
  readonly settings: Settings;
  readonly counters: Counters;
  readonly attempts: JobAttempts;
  step: Step | undefined;
  /** Since when it has had work waiting and nothing running. */
  starvedSinceMs: number | undefined;
  startedMs: number | undefined;
  /** Why the daemon cannot prepare, commit or clean up just now. */
  blockedBy = '';
  private phaseBeganMs = 0;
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
    this.counters = new Counters(record.earlierCounters);
    this.attempts = new JobAttempts(this, record, world);
  }

  get phase(): JobPhase {
    return this.record.phase;
  }

  get pendingTasks(): number {
    return this.currentTasks?.pending ?? 0;
  }

  /** Starts a queued job, or takes one up again after a restart. */
  start(): void {
    this.startedMs = this.world.clock.monotonicMs();
    if (this.phase === 'ending') return this.advance();
    this.prepare(this.phase === 'committing' || this.phase === 'aborting' ? this.phase : 'preparing');
  }

  prepared(plan: proto.StepPlan, saved: ReadonlyMap<string, TaskResult>): void {
    if (this.phase === 'ending') return;
    this.step = new Step(this.record, this.spec, plan, saved, this.world);
    assert(this.phase !== 'committing' || this.step.isFinished, 'a commit began before its tasks were saved');
    this.record = { ...this.record, status: { ...this.record.status, ...sizeOf(plan) } };
    if (this.phase === 'aborting') this.step.outcome = this.record.outcome!;
    // Not saved: after a restart, a running job prepares again anyway.
    else this.record = { ...this.record, phase: 'running' };
    this.advance();
  }

  committed(): void {
    if (this.phase !== 'committing') return;
    const { status, earlierTasks } = this.record;
    if (status.step + 1 === status.steps) return this.end('SUCCEEDED', null);
    const { sets, counters } = this.step!;
    const after = (kind: keyof typeof earlierTasks): number => earlierTasks[kind] + sets[kind].tasks.length;
    this.counters.add(counters.list());
    this.step = undefined;
    this.record = {
      ...this.record,
      status: { ...status, step: status.step + 1, maps: NO_PROGRESS, reduces: NO_PROGRESS },
      earlierTasks: { SETUP: after('SETUP'), MAP: after('MAP'), REDUCE: after('REDUCE') },
    };
    this.world.effects.push({ kind: 'releaseMapOutputs', jobId: this.id });
    this.prepare('preparing');
  }

  /** Ends the job from outside. It is too late once the last step's output is being published. */
  abort(outcome: 'FAILED' | 'KILLED', reason: proto.Failure): void {
    const { status, commitJob } = this.record;
    const isLastCommit = this.phase === 'committing' && status.step + 1 === status.steps;
    if (this.spec.java ? commitJob === undefined : !isLastCommit) this.end(outcome, reason);
  }

  fail(reason: proto.Failure): void {
    if (this.phase === 'aborting') this.giveUpAborting(reason.message);
    else this.end('FAILED', this.record.commitJob === 'unrepeatable' ? cutCommit(reason) : reason);
  }

  cleanedUp(): void {
    const status = { ...this.record.status, state: this.record.outcome!, finishedMs: this.world.clock.wallMs() };
    this.record = { ...this.record, status };
    this.enter('ended');
  }

  /** Starts a waiting task on one of these trackers, if it will take any of them. */
  launchPending(free: readonly Tracker[]): boolean {
    const tasks = this.currentTasks;
    if (!tasks?.pending || !this.attempts.launchPending(tasks, free, this.starvedSinceMs)) return false;
    this.starvedSinceMs = undefined;
    return true;
  }

  tick(nowMs: number): void {
    if (this.phase === 'running') this.attempts.launchBackups(this.step!.current);
    if (this.phase === 'aborting' && this.pendingTasks > 0 && nowMs - this.phaseBeganMs > ABORT_PATIENCE_MS) {
      this.giveUpAborting(`No slot came free in ${ABORT_PATIENCE_MS / 1000} s.`);
    }
  }

  /** A Java attempt moves its own files, so it must ask first. */
  commitRequested(attempt: Attempt, { repeatable }: proto.GrantRequest): void {
    if (!this.attempts.chooseToCommit(attempt)) return;
    if (attempt.task.kind === 'COMMIT') {
      attempt.task.isRepeatable = repeatable;
      this.record = { ...this.record, commitJob: repeatable ? 'repeatable' : 'unrepeatable' };
      this.enter('committing');
    }
    const { id: attemptId, tracker } = attempt;
    this.world.effects.push({ kind: 'grantCommit', jobId: this.id, trackerId: tracker.id, attemptId });
  }

  attemptEnded(attempt: Attempt, end: proto.AttemptEnd): void {
    this.attempts.ended(attempt, end);
    this.advance();
  }

  trackerLost(tracker: Tracker): void {
    this.attempts.trackerLost(tracker);
    if (this.phase === 'running') this.step!.withdrawOutputOn(tracker);
    this.advance();
  }

  status(): proto.JobStatus {
    const { step, record } = this;
    const state = this.phase === 'ended' ? record.status.state : this.phase === 'queued' ? 'QUEUED' : 'RUNNING';
    const status: proto.JobStatus = { ...record.status, state, retried: this.attempts.retried };
    if (!step) return status;
    const { MAP, REDUCE } = step.sets;
    const live = [...MAP.running, ...REDUCE.running].map((task) => [...task.running][0]!.progress.counters);
    const counters = new Counters(this.counters.list(), step.counters.list(), ...live).list();
    return { ...status, maps: MAP.progress(), reduces: REDUCE.progress(), counters };
  }

  private get currentTasks(): TaskSet | undefined {
    if (this.phase === 'committing') return this.step?.sets.COMMIT;
    if (this.phase === 'aborting') return this.step?.sets.ABORT;
    return this.phase === 'running' ? this.step!.current : undefined;
  }

  /** Moves on as far as the state of the tasks allows. */
  private advance(): void {
    if (this.phase === 'running' && this.step!.isFinished) this.beginCommit();
    if (this.phase === 'committing' && this.spec.java && this.step) {
      const { isComplete, pending } = this.step.sets.COMMIT;
      if (isComplete) this.committed();
      else if (pending > 0 && this.record.commitJob === 'unrepeatable')
        this.fail(failure('MACHINE', 'Its TaskTracker was lost, or the JobTracker restarted.'));
    }
    if (this.phase === 'aborting' && this.step?.sets.ABORT.isComplete) this.enter('ending');
    // So by the time a job is reported ended, its processes are gone.
    if (this.phase === 'ending' && this.attempts.all.size === 0 && !this.cleanUpRequested) {
      this.cleanUpRequested = true;
      this.world.effects.push({ kind: 'cleanUp', jobId: this.id, restarts: this.record.restarts });
    }
  }

  private prepare(phase: JobPhase): void {
    this.enter(phase);
    const { status, restarts } = this.record;
    this.world.effects.push({ kind: 'prepare', jobId: this.id, step: status.step, restarts });
  }

  private beginCommit(): void {
    const step = this.step!;
    this.attempts.stopAll('It was no longer needed.');
    step.settle();
    this.enter('committing');
    if (!this.spec.java)
      this.world.effects.push({ kind: 'commit', jobId: this.id, step: step.index, winners: step.winners() });
  }

  private end(outcome: NonNullable<JobRecord['outcome']>, reason: proto.Failure | null): void {
    if (this.record.outcome !== undefined) return;
    const { step, phase, record } = this;
    const mayHaveSetUp = phase !== 'queued' && (record.restarts > 0 || step?.sets.SETUP.tasks[0]?.attemptsStarted);
    this.attempts.stopAll('The job ended.');
    this.record = { ...record, outcome, status: { ...record.status, failure: reason } };
    if (step) step.outcome = outcome;
    this.enter(this.spec.java && outcome !== 'SUCCEEDED' && mayHaveSetUp ? 'aborting' : 'ending');
    this.advance();
  }

  private giveUpAborting(why: string): void {
    const { status } = this.record;
    const warning = `Its abortJob did not finish, so temporary files may remain. ${why}`;
    const advice = `${status.failure!.advice} ${warning}`.trim();
    this.record = { ...this.record, status: { ...status, failure: { ...status.failure!, advice } } };
    this.attempts.stopAll('The job ended.');
    this.enter('ending');
    this.advance();
  }

  private enter(phase: JobPhase): void {
    this.record = { ...this.record, phase };
    this.record = { ...this.record, status: this.status(), earlierCounters: this.counters.list() };
    this.phaseBeganMs = this.world.clock.monotonicMs();
    this.blockedBy = '';
    this.world.effects.push({ kind: 'saveJob', record: this.record });
  }
}

function cutCommit(cause: proto.Failure): proto.Failure {
  return {
    ...cause,
    message: `The job's commitJob was cut short, and its OutputCommitter cannot repeat it. ${cause.message}`,
    advice: 'The output may be incomplete. Remove it, and run the job again.',
  };
}
