import { EventEmitter, once } from 'node:events';
import { AwakeClock, HowdahError, systemClock } from '#base';
import { hasEnded, planStep } from '#client';
import type { Settings } from '#config';
import { required, Tally, type proto } from '#rpc';
import { newJobRecord, type JobRecord } from './core/job-record.ts';
import { Scheduler } from './core/scheduler.ts';
import { EffectRunner, type EffectTargets } from './effect-runner.ts';
import { JobHistory } from './job-history.ts';
import { JobStore, type KeyValueStore } from './job-store.ts';
import { checkOutput } from './output-committer.ts';
import { checkedPlan, checkedSpec } from './spec-check.ts';
import { TrackerLinks } from './tracker-links.ts';
import { UploadSweeper } from './upload-sweeper.ts';

const TICK_MS = 200;
const MAX_UNFINISHED_JOBS = 2000;

export interface JobTrackerOptions extends Pick<EffectTargets, 'storage' | 'log' | 'crash'> {
  store: KeyValueStore;
  settings: Settings;
  /** Sets the ids of jobs that run outside a cluster apart. */
  idPrefix: string;
  /** Says where, while the store's disk is short of room. */
  diskFull?: () => string | undefined;
}

/** The JobTracker, whatever carries its calls. Whether a caller may make one is decided before it gets here. */
export class JobTracker {
  readonly endedJobs = new Tally('succeeded', 'failed', 'killed');
  private readonly clock = new AwakeClock(systemClock, 5 * TICK_MS);
  private readonly links = new TrackerLinks();
  private readonly scheduler: Scheduler;
  private readonly store: JobStore;
  private readonly history: JobHistory;
  private readonly effects: EffectRunner;
  private readonly uploads = new UploadSweeper(this.clock, (directory) => this.effects.usesUpload(directory));
  private readonly submitting = new Map<string, Promise<proto.JobStatus>>();
  /** The ids of jobs on their way to the disk. */
  private readonly storing = new Set<string>();
  /** Emits a job's id when its watchers should look again. */
  private readonly news = new EventEmitter().setMaxListeners(0);
  private ticker: NodeJS.Timeout | undefined;

  private constructor(private readonly options: JobTrackerOptions) {
    const { settings, idPrefix } = options;
    this.scheduler = new Scheduler(this.clock, settings);
    this.store = new JobStore(options.store);
    this.history = new JobHistory(idPrefix, settings.get('historyJobs'), this.clock.wallMs());
    const { scheduler, store, links } = this;
    this.effects = new EffectRunner({ ...options, scheduler, store, links, onSaved: (record) => this.saved(record) });
  }

  /** Takes up the jobs that the store says had not ended. */
  static async start(options: JobTrackerOptions): Promise<JobTracker> {
    const self = new JobTracker(options);
    for await (const record of self.store.jobs()) {
      self.history.put(record);
      if (record.phase === 'ended') continue;
      const spec = await self.store.spec(record.status.id);
      self.effects.adopt(record, spec);
      self.effects.run(self.scheduler.jobRestored(record, spec));
    }
    self.ticker = setInterval(() => self.tick(), TICK_MS);
    return self;
  }

  stop(): void {
    clearInterval(this.ticker);
    this.effects.stop();
    this.links.closeAll();
  }

  newJobId(): string {
    return this.history.newId(this.clock.wallMs());
  }

  /** A repeat of a request gets the job that the first one made. */
  async submit(
    user: string,
    requestId: string,
    spec: proto.JobSpec,
    chosen: proto.SubmitterChoices | null = null,
  ): Promise<proto.JobStatus> {
    const earlier = this.history.submittedAs(user, requestId);
    if (earlier) return this.status(earlier.status.id);
    const key = `${user}/${requestId}`;
    const accepting = this.submitting.get(key) ?? this.accept(user, requestId, checkedSpec(spec), chosen);
    this.submitting.set(key, accepting);
    return accepting.finally(() => this.submitting.delete(key));
  }

  /** A job is shown as ended only once that is on disk. */
  status(jobId: string): proto.JobStatus {
    const status = this.scheduler.status(jobId) ?? this.history.get(jobId)?.status;
    if (status) return status;
    const kept = this.options.settings.get('historyJobs');
    throw new HowdahError('NOT_FOUND', `There is no job ${jobId}. Only the last ${kept} finished jobs are remembered.`);
  }

  list(): proto.JobStatus[] {
    return this.history.all.map(({ status }) => ({
      ...this.status(status.id),
      counters: [],
      retried: [],
      failure: null,
    }));
  }

  async *watch(jobId: string, signal?: AbortSignal): AsyncGenerator<proto.JobStatus> {
    for (let shown = ''; ;) {
      const status = this.status(jobId);
      const text = JSON.stringify(status);
      if (text === shown) await once(this.news, jobId, signal && { signal });
      else yield status;
      if (hasEnded(status)) return;
      shown = text;
    }
  }

  async kill(jobId: string, byWhom: string): Promise<void> {
    this.effects.run(this.scheduler.jobKilled(jobId, byWhom));
    await this.store.flushed();
  }

  async *attempts(jobId: string): AsyncGenerator<proto.AttemptSummary> {
    const active = new Map(this.scheduler.activeAttempts(jobId).map((summary) => [summary.attemptId, summary]));
    await this.store.flushed();
    for await (const summary of this.store.attempts(jobId)) {
      active.delete(summary.attemptId);
      yield summary;
    }
    yield* active.values();
  }

  activity(): proto.JobActivityInit {
    return this.scheduler.activity();
  }

  async input(jobId: string): Promise<proto.JobInput> {
    return { spec: await this.store.spec(jobId), firstPlan: (await this.store.plan(jobId, 0))! };
  }

  /** Serves one TaskTracker for as long as its stream lasts. */
  async *serve(reports: AsyncIterable<proto.TrackerReport>): AsyncGenerator<proto.TrackerCommand> {
    const iterator = reports[Symbol.asyncIterator]();
    const hello = required(((await iterator.next()).value as proto.TrackerReport | undefined)?.hello, 'hello');
    const { trackerId } = hello;
    const commands = this.links.open(hello, (jobId) => this.scheduler.usesTrackers(jobId));
    this.options.log.info(hello, 'a TaskTracker joined');
    this.effects.run(this.scheduler.trackerJoined(hello));

    const listen = async (): Promise<void> => {
      for (;;) {
        const next = await iterator.next().catch(() => undefined);
        if (!this.links.isCurrent(trackerId, commands)) return;
        if (next?.done !== false) break;
        this.effects.run(this.scheduler.trackerReported(trackerId, next.value));
      }
      this.options.log.warn({ trackerId, host: hello.host }, 'a TaskTracker left');
      this.links.close(trackerId);
      this.effects.run(this.scheduler.trackerLeft(trackerId));
    };
    listen().catch(this.options.crash);
    yield* commands;
  }

  private async accept(
    user: string,
    requestId: string,
    spec: proto.JobSpec,
    chosen: proto.SubmitterChoices | null,
  ): Promise<proto.JobStatus> {
    const diskFull = this.options.diskFull?.();
    if (diskFull) throw new HowdahError('NO_SPACE', `${diskFull} Until there is room, it takes no new jobs.`);
    if (this.scheduler.unfinishedJobs >= MAX_UNFINISHED_JOBS) {
      throw new HowdahError(
        'LIMIT_EXCEEDED',
        `${MAX_UNFINISHED_JOBS} jobs are queued or running already, which is the limit.`,
      );
    }
    const { id, plan } = spec.java ? this.check(required(chosen, 'plan')) : await this.plan(user, spec);
    const record = newJobRecord({ id, user, requestId, submittedMs: this.clock.wallMs() }, spec, plan);
    this.storing.add(id);
    await this.store.create(record, spec, plan).finally(() => this.storing.delete(id));
    this.options.log.info({ jobId: id, user, name: spec.name }, 'job submitted');
    this.history.put(record);
    this.effects.adopt(record, spec);
    this.effects.run(this.scheduler.jobSubmitted(record, spec));
    return this.status(record.status.id);
  }

  private async plan(user: string, spec: proto.JobSpec): Promise<{ id: string; plan: proto.StepPlan }> {
    const fs = this.options.storage.fileSystemOf(user);
    const plan = await planStep(fs, spec, 0);
    await checkOutput(fs, spec, plan);
    return { id: this.newJobId(), plan };
  }

  /** A Java job's own classes have planned it, and checked its output. */
  private check({ jobId: id, plan }: proto.SubmitterChoices): { id: string; plan: proto.StepPlan } {
    if (this.history.isReserved(id) && !this.storing.has(id)) return { id, plan: checkedPlan(required(plan, 'plan')) };
    throw new HowdahError('INVALID_ARGUMENT', `${id} is not an unused id that this JobTracker has given out.`);
  }

  private saved(record: JobRecord): void {
    const { id, state, failure } = record.status;
    this.history.put(record);
    this.news.emit(id);
    if (record.phase !== 'ended') return;
    this.endedJobs.add(state.toLowerCase());
    this.options.log.info({ jobId: id, state, reason: failure?.message }, 'job ended');
    for (const jobId of this.history.prune()) this.store.forget(jobId).catch(this.options.crash);
  }

  private tick(): void {
    this.effects.run(this.scheduler.tick());
    for (const jobId of this.news.eventNames()) if (jobId !== 'error') this.news.emit(jobId);

    const { storage, log } = this.options;
    const users = (): string[] => [...new Set(this.history.all.map(({ status }) => status.user))];
    this.uploads
      .sweepIfDue(() => users().map((user) => storage.fileSystemOf(user)))
      .catch((err: unknown) => log.warn({ err }, 'could not remove abandoned uploads'));
  }
}
