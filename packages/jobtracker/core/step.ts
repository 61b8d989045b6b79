import { taskIdOf } from '#client';
import type { proto } from '#rpc';
import { Counters } from './counters.ts';
import type { Effect, Surroundings, Winners } from './effects.ts';
import type { JobRecord } from './job-record.ts';
import { Staging } from './staging.ts';
import { Task, type TaskResult } from './task.ts';
import { TaskSet } from './task-set.ts';
import type { Tracker } from './trackers.ts';

/**
 * One step of a job: its setup, then its maps, then its reducers. Reducers start only when every map is done,
 * so they can never hold slots that a map needs.
 */
export class Step {
  readonly sets: Record<proto.TaskKind, TaskSet>;
  /** Of the results that stand. */
  readonly counters = new Counters();
  readonly index: number;
  /** The attempts that a Java job's committer should clean up after. */
  readonly abandoned: string[] = [];
  /** What that committer is told of the job. */
  outcome: proto.JobState = 'SUCCEEDED';
  private readonly jobId: string;
  private readonly effects: Effect[];

  constructor(
    { status, earlierTasks }: JobRecord,
    private readonly spec: proto.JobSpec,
    private readonly plan: proto.StepPlan,
    saved: ReadonlyMap<string, TaskResult>,
    { trackers, effects }: Surroundings,
  ) {
    this.jobId = status.id;
    this.index = status.step;
    this.effects = effects;
    const setOf = (kind: proto.TaskKind, length: number, first = 0): TaskSet => {
      const hostsOf = (index: number): string[] => (kind === 'MAP' ? plan.maps[index]!.hosts : []);
      const taskAt = (index: number): Task =>
        new Task(taskIdOf(status.id, kind, first + index), kind, index, hostsOf(index));
      return new TaskSet(
        Array.from({ length }, (_, index) => taskAt(index)),
        trackers,
      );
    };
    const samples = spec.steps[this.index]!.totalOrder && plan.reducers > 1;
    this.sets = {
      SETUP: setOf('SETUP', spec.java || samples ? 1 : 0, earlierTasks.SETUP),
      MAP: setOf('MAP', plan.maps.length, earlierTasks.MAP),
      REDUCE: setOf('REDUCE', plan.reducers, earlierTasks.REDUCE),
      COMMIT: setOf('COMMIT', spec.java ? 1 : 0),
      ABORT: setOf('ABORT', spec.java ? 1 : 0),
    };
    // A saved map output may be gone by now. The first reducer that fails to fetch it will say so.
    for (const task of Object.values(this.sets).flatMap(({ tasks }) => tasks)) {
      task.accepted = saved.get(task.id);
      if (task.accepted && !task.accepted.superseded) this.stand(task, task.accepted);
    }
  }

  /** The tasks that may start now. */
  get current(): TaskSet {
    const { SETUP, MAP, REDUCE } = this.sets;
    return !SETUP.isComplete ? SETUP : !MAP.isComplete ? MAP : REDUCE;
  }

  /** The tasks whose files are the step's output. */
  get writers(): TaskSet {
    return this.plan.reducers > 0 ? this.sets.REDUCE : this.sets.MAP;
  }

  /** Whether all the output has been written, counting what maps wrote on the side. */
  get isFinished(): boolean {
    const { SETUP, MAP } = this.sets;
    if (!this.writers.isComplete || (this.spec.java && !SETUP.isComplete)) return false;
    return !MAP.tasks.some(({ accepted }) => accepted?.superseded);
  }

  /** The maps whose output is on a tracker's disk, and so can be lost. */
  get mapsWithOutput(): Task[] {
    return this.plan.reducers > 0 ? this.sets.MAP.tasks.filter(({ result }) => result !== undefined) : [];
  }

  /** Whether accepting this result would leave reducers having read two different outputs of one map. */
  contradictsReducers(task: Task, result: TaskResult): boolean {
    return task.kind === 'MAP' && task.accepted !== undefined && task.accepted.outputDigest !== result.outputDigest;
  }

  accept(task: Task, result: TaskResult): void {
    this.stand(task, result);
    this.effects.push({ kind: 'saveTask', jobId: this.jobId, taskId: task.id, result });
  }

  /** The task must run again. A map's saved result is kept, for the sake of its digest. */
  withdraw(task: Task): void {
    if (!task.result) return;
    this.counters.add(task.result.counters, -1);
    this.sets[task.kind].withdraw(task);
    if (task.kind !== 'MAP')
      this.effects.push({ kind: 'saveTask', jobId: this.jobId, taskId: task.id, result: undefined });
  }

  withdrawOutputOn({ id }: Tracker): void {
    for (const task of this.mapsWithOutput) if (task.result!.trackerId === id) this.withdraw(task);
  }

  /** A map that runs again is about to replace what it committed before, so now it has to finish. */
  supersede(task: Task): void {
    if (task.kind !== 'MAP' || !task.accepted) return;
    task.accepted = { ...task.accepted, superseded: true };
    this.effects.push({ kind: 'saveTask', jobId: this.jobId, taskId: task.id, result: task.accepted });
  }

  /** Once the reducers are done, a map whose output was lost after they had read it counts as done again. */
  settle(): void {
    for (const task of this.sets.MAP.tasks) if (!task.result) this.stand(task, task.accepted!);
  }

  winners(): Winners {
    const attemptsOf = (tasks: readonly Task[]): string[] => tasks.map(({ result }) => result!.attemptId);
    return { writers: attemptsOf(this.writers.tasks), feeders: attemptsOf(this.mapsWithOutput) };
  }

  assignmentOf({ id, kind, index }: Task, attemptId: string): proto.Assignment {
    const { java, output } = this.spec;
    const { maps, reducers } = this.plan;
    const mapResults = kind === 'REDUCE' ? this.sets.MAP.tasks.map(({ result }) => result!) : [];
    return {
      jobId: this.jobId,
      taskId: id,
      attemptId,
      kind,
      step: this.index,
      index,
      reducers,
      splits:
        kind === 'SETUP' && !java ? maps.flatMap(({ splits }) => splits) : kind === 'MAP' ? maps[index]!.splits : [],
      setupResult: Buffer.from(this.sets.SETUP.tasks[0]?.result?.setupResult ?? '', 'base64'),
      mapOutputs: mapResults.map((result) => ({ attemptId: result.attemptId, trackerAddress: result.trackerAddress })),
      outputDirectory: java ? '' : new Staging(this.jobId, output).attempt(attemptId),
      ending:
        kind === 'COMMIT' || kind === 'ABORT'
          ? { outcome: this.outcome, abandonedAttempts: [...this.abandoned] }
          : null,
    };
  }

  private stand(task: Task, result: TaskResult): void {
    task.accepted = result;
    this.sets[task.kind].complete(task, result);
    this.counters.add(result.counters);
  }
}
