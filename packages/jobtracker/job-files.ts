import { planStep } from '#client';
import type { proto } from '#rpc';
import type { Winners } from './core/effects.ts';
import type { TaskResult } from './core/task.ts';
import type { JobStorage } from './job-storage.ts';
import type { JobStore } from './job-store.ts';
import { OutputCommitter } from './output-committer.ts';

/** The slow work that the scheduler asks for on behalf of one job. Each piece can be repeated. */
export class JobFiles {
  private readonly committer: OutputCommitter;
  /** The name under which the file system lets this run's attempts in, once it does. */
  private openAs: string | undefined;

  constructor(
    readonly briefing: proto.JobBriefing & { spec: proto.JobSpec },
    private readonly storage: JobStorage,
    private readonly store: JobStore,
  ) {
    this.committer = new OutputCommitter(storage.fileSystemOf(briefing.user), briefing.jobId, briefing.spec);
  }

  /** The step's plan, and those of its tasks that finished before a restart. */
  async prepare(step: number, restarts: number): Promise<[proto.StepPlan, Map<string, TaskResult>]> {
    const { jobId, user, spec } = this.briefing;
    await Promise.all([this.store.flushed(), this.openAs ?? this.open(restarts)]);

    let plan = await this.store.plan(jobId, step);
    if (!plan) {
      plan = await planStep(this.storage.fileSystemOf(user), spec, step, this.committer.staging.step(step - 1));
      await this.store.savePlan(jobId, step, plan);
      if (step >= 2) await this.committer.discardStep(step - 2);
    }
    return [plan, await this.store.taskResults(jobId)];
  }

  credentialOf(attemptId: string): string {
    return this.storage.credentialOf({ user: this.briefing.user, jobId: this.openAs!, attemptId });
  }

  fence(attemptId: string): Promise<void> {
    return this.storage.fenceAttempt(this.openAs!, attemptId);
  }

  async commit(step: number, winners: Winners): Promise<void> {
    // The choice of winners must be on disk before any of their files move.
    await this.store.flushed();
    await this.committer.commitStep(step, winners, this.store.publishIntent(this.briefing.jobId));
  }

  async cleanUp(restarts: number): Promise<void> {
    // Closed first, or a zombie attempt could make the staging directory again.
    await Promise.all([this.store.flushed(), this.closeRunsBefore(restarts + 1)]);
    await Promise.all([this.committer.cleanUp(), this.store.dropWork(this.briefing.jobId)]);
  }

  private async open(restarts: number): Promise<void> {
    const name = this.nameOfRun(restarts);
    await Promise.all([this.closeRunsBefore(restarts), this.storage.openJob(name), this.committer.begin()]);
    this.openAs = name;
  }

  /** A restart forgets which attempts were running. Each run has a name of its own, so that all can be fenced at once. */
  private nameOfRun(restarts: number): string {
    return restarts === 0 ? this.briefing.jobId : `${this.briefing.jobId}.${restarts}`;
  }

  private async closeRunsBefore(restarts: number): Promise<void> {
    for (let run = 0; run < restarts; run++) await this.storage.closeJob(this.nameOfRun(run));
  }
}
