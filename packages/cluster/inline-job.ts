import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { attemptIdOf, explainFailure, LocalFileSystem, planStep, taskIdOf, type FileSystem } from '#client';
import { HowdahError } from '#base';
import { Settings } from '#config';
import { describeFailure, Reporter, runAttempt, type AttemptResult, type Program, type Run } from '#engine';
import { OutputCommitter, type Winners } from '#jobtracker';
import type { proto } from '#rpc';

export type TaskRef = Pick<proto.Assignment, 'step' | 'kind' | 'index'>;

export interface InlineJobOptions {
  jobId: string;
  /** Its output must be a local path. */
  spec: proto.JobSpec;
  program: Program;
  /** Where the first step reads. Everything else is local. */
  input: FileSystem;
  firstPlan: proto.StepPlan;
  scratchDirectory: string;
}

/** Runs a job's tasks one after another in this process, where a debugger or a test can see them. */
export class InlineJob {
  readonly reporter: Reporter;
  private readonly local = new LocalFileSystem();
  private readonly committer: OutputCommitter;
  private tasksRun = 0;

  constructor(private readonly options: InlineJobOptions) {
    this.reporter = new Reporter(new Settings(options.spec.properties).get('maxCounters'));
    this.committer = new OutputCommitter(this.local, options.jobId, options.spec);
  }

  /** Runs the whole job or, given a `goal`, that task and those it depends on. */
  async run(goal?: TaskRef): Promise<void> {
    const { spec, firstPlan } = this.options;
    for (const step of spec.steps.keys()) {
      const plan =
        step === 0 ? firstPlan : await planStep(this.local, spec, step, this.committer.staging.step(step - 1));
      const winners = await this.runStep(step, plan, step === goal?.step ? goal : undefined);
      if (step === goal?.step) return this.expose(winners.writers[0]);
      await this.committer.commitStep(step, winners, { load: async () => undefined, save: async () => {} });
    }
  }

  /** What one task wrote becomes the output, where it is easy to find. */
  private async expose(attemptId: string | undefined): Promise<void> {
    if (attemptId !== undefined)
      await this.local.rename(this.committer.staging.attempt(attemptId), this.options.spec.output);
  }

  private async runStep(step: number, { maps, reducers }: proto.StepPlan, goal: TaskRef | undefined): Promise<Winners> {
    const isWanted = (kind: proto.TaskKind, index: number): boolean =>
      !goal || (goal.kind === kind ? goal.index === index : kind === 'MAP' && goal.kind === 'REDUCE');
    const shared = { step, reducers, splits: [], setupResult: Buffer.alloc(0) as Buffer };
    if (this.options.spec.steps[step]!.totalOrder && reducers > 1) {
      const setup = await this.runTask(
        { ...shared, kind: 'SETUP', index: 0, splits: maps.flatMap(({ splits }) => splits) },
        [],
      );
      shared.setupResult = setup.setupResult!;
    }
    const mapped: (AttemptResult & { attemptId: string })[] = [];
    for (const [index, { splits }] of maps.entries()) {
      if (isWanted('MAP', index)) mapped.push(await this.runTask({ ...shared, kind: 'MAP', index, splits }, []));
    }
    const mapIds = mapped.map(({ attemptId }) => attemptId);
    if (reducers === 0) return { writers: mapIds, feeders: [] };
    const writers: string[] = [];
    for (let index = 0; index < reducers; index++) {
      if (!isWanted('REDUCE', index)) continue;
      const runs = mapped.flatMap(({ mapOutput }) => mapOutput!.segments[index]!);
      writers.push((await this.runTask({ ...shared, kind: 'REDUCE', index }, runs)).attemptId);
    }
    return { writers, feeders: mapIds };
  }

  private async runTask(
    task: TaskRef & Pick<proto.Assignment, 'reducers' | 'splits' | 'setupResult'>,
    runs: Run[],
  ): Promise<AttemptResult & { attemptId: string }> {
    const { jobId, spec, program, input } = this.options;
    const taskId = taskIdOf(jobId, task.kind, task.index);
    const attemptId = attemptIdOf(taskId, this.tasksRun++);
    const assignment = {
      ...task,
      jobId,
      taskId,
      attemptId,
      mapOutputs: [],
      ending: null,
      outputDirectory: this.committer.staging.attempt(attemptId),
    };
    const scratchDirectory = join(this.options.scratchDirectory, attemptId);
    const fileSystems = { input: task.step === 0 ? input : this.local, output: this.local };
    // What a sample counts is counted again when it is mapped for real.
    const reporter = task.kind === 'SETUP' ? new Reporter(Infinity) : this.reporter;
    await mkdir(scratchDirectory, { recursive: true });
    reporter.position = '';
    try {
      return {
        attemptId,
        ...(await runAttempt(
          program,
          { assignment, properties: spec.properties, scratchDirectory, runs },
          fileSystems,
          reporter,
        )),
      };
    } catch (cause) {
      throw new HowdahError('JOB_FAILED', explainFailure(describeFailure(cause, reporter.position)), { cause });
    }
  }
}
