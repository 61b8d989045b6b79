import { messageOf } from '#base';
import { failure } from '#engine';
import { retrying, type Logger, type proto } from '#rpc';
import type { Effect } from './core/effects.ts';
import type { JobRecord } from './core/job-record.ts';
import type { Scheduler } from './core/scheduler.ts';
import { JobFiles } from './job-files.ts';
import type { JobStorage } from './job-storage.ts';
import type { JobStore } from './job-store.ts';
import type { TrackerLinks } from './tracker-links.ts';

export interface EffectTargets {
  scheduler: Scheduler;
  store: JobStore;
  storage: JobStorage;
  links: TrackerLinks;
  log: Pick<Logger, 'info' | 'warn'>;
  /** Called once a record is on disk. */
  onSaved(this: void, record: JobRecord): void;
  crash(this: void, error: unknown): void;
}

interface ActiveJob {
  files: JobFiles;
  /** A job's slow work runs one piece at a time, so a clean-up never overtakes a commit. */
  work: Promise<void>;
  /** Resolves once every attempt that has been given up so far is fenced. */
  fenced: Promise<unknown>;
}

/** Does what the scheduler decides, and tells it how that went. */
export class EffectRunner {
  private readonly jobs = new Map<string, ActiveJob>();
  private readonly stopped = new AbortController();

  constructor(private readonly targets: EffectTargets) {}

  /** Call it before the scheduler hears of the job. */
  adopt({ status }: JobRecord, spec: proto.JobSpec): void {
    const { storage, store } = this.targets;
    const files = new JobFiles({ jobId: status.id, user: status.user, spec }, storage, store);
    this.jobs.set(status.id, { files, work: Promise.resolve(), fenced: Promise.resolve() });
  }

  usesUpload(directory: string): boolean {
    return [...this.jobs.values()].some(({ files }) => files.briefing.spec.uploadDirectory === directory);
  }

  run(effects: readonly Effect[]): void {
    if (this.stopped.signal.aborted) return;
    for (const effect of effects)
      this.perform(effect)?.catch((error: unknown) => this.stopped.signal.aborted || this.targets.crash(error));
  }

  stop(): void {
    this.stopped.abort();
  }

  private perform(effect: Effect): Promise<void> | void {
    const { scheduler, store, links, log } = this.targets;
    switch (effect.kind) {
      case 'launch': {
        const { assignment } = effect;
        const { files } = this.jobs.get(assignment.jobId)!;
        const credential = files.credentialOf(assignment.attemptId);
        return links.launch(effect.trackerId, files.briefing, { assignment, credential });
      }
      case 'killAttempt':
        return links.kill(effect.trackerId, effect.attemptId);
      case 'fenceAttempt':
        return this.fence(effect.jobId, effect.attemptId);
      case 'grantCommit':
        return Promise.all([store.flushed(), this.jobs.get(effect.jobId)!.fenced]).then(
          () => links.grantCommit(effect.trackerId, effect.attemptId),
          (error: unknown) => this.run(scheduler.jobFailed(effect.jobId, failure('MACHINE', messageOf(error)))),
        );
      case 'dropTracker':
        log.warn(effect, 'a TaskTracker fell silent');
        return links.close(effect.trackerId);
      case 'releaseMapOutputs':
        return links.releaseMapOutputs(effect.jobId);
      case 'prepare':
        return this.queue(
          effect.jobId,
          (files) => files.prepare(effect.step, effect.restarts),
          ([plan, saved]) => scheduler.stepPrepared(effect.jobId, plan, saved),
        );
      case 'commit':
        return this.queue(
          effect.jobId,
          (files) => files.commit(effect.step, effect.winners),
          () => scheduler.stepCommitted(effect.jobId),
        );
      case 'cleanUp':
        return this.cleanUp(effect.jobId, effect.restarts);
      case 'saveJob':
        return store.saveJob(effect.record).then(() => this.targets.onSaved(effect.record));
      case 'saveTask':
        return store.saveTask(effect.jobId, effect.taskId, effect.result);
      case 'saveAttempt':
        return store.saveAttempt(effect.jobId, effect.summary);
    }
  }

  /** Only a grant waits for this. Where the JobTracker commits, the attempt's files can do no harm. */
  private fence(jobId: string, attemptId: string): void {
    const job = this.jobs.get(jobId)!;
    job.fenced = Promise.all([job.fenced, this.patiently(jobId, () => job.files.fence(attemptId))]).then(() => true);
    job.fenced.catch((err: unknown) => this.targets.log.warn({ err, jobId }, 'could not fence an attempt'));
  }

  /** Waits out any absence of the file system. */
  private patiently<T>(jobId: string, work: () => Promise<T>): Promise<T> {
    return retrying(work, {
      patienceMs: Infinity,
      signal: this.stopped.signal,
      onRetry: (error) => this.targets.scheduler.jobBlocked(jobId, `the file system: ${error.message}`),
    });
  }

  /** An error fails the job, unless `onError` says otherwise. */
  private queue<T>(
    jobId: string,
    work: (files: JobFiles) => Promise<T>,
    onDone: (result: T) => Effect[],
    onError = (error: unknown): Effect[] =>
      this.targets.scheduler.jobFailed(jobId, failure('MACHINE', messageOf(error))),
  ): Promise<void> {
    const job = this.jobs.get(jobId)!;
    job.work = job.work
      .then(() => this.patiently(jobId, () => work(job.files)))
      .then(
        (result) => this.run(onDone(result)),
        (error: unknown) => this.run(onError(error)),
      );
    return job.work;
  }

  private cleanUp(jobId: string, restarts: number): Promise<void> {
    const { scheduler, links, log } = this.targets;
    const finish = (): Effect[] => {
      this.jobs.delete(jobId);
      return scheduler.cleanedUp(jobId);
    };
    links.releaseJob(jobId);
    return this.queue(
      jobId,
      (files) => files.cleanUp(restarts),
      finish,
      (err) => {
        log.warn({ err, jobId }, 'could not remove the staging directory');
        return finish();
      },
    );
  }
}
