import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AwakeClock, HowdahError, machineSlots, Mailbox, systemClock } from '#base';
import { rackOf, type Settings } from '#config';
import { failure } from '#engine';
import { metric, metricBy, required, Tally, type Logger, type proto } from '#rpc';
import { ArchiveCache } from './archive-cache.ts';
import { ChildPool } from './child-pool.ts';
import { HostedJob } from './hosted-job.ts';
import { ProcessTable } from './process-usage.ts';
import { removeTree } from './remove-tree.ts';
import { RunningAttempt, type AttemptHost } from './running-attempt.ts';
import { NO_ISOLATION, type TaskAccounts } from './task-account.ts';

const HEARTBEAT_MS = 1000;
/** A job's client is still finishing when the job is released, and should not have to share the cores. */
const WARM_UP_DELAY_MS = 50;
const DRAIN_POLL_MS = 100;
const KILLED = failure('MACHINE', 'The attempt was killed.');

export interface TaskTrackerOptions extends Pick<AttemptHost, 'address' | 'fetchSegments' | 'access'> {
  host: string;
  /** It must be empty. */
  jobsDirectory: string;
  accounts?: TaskAccounts;
  settings: Settings;
  log: Pick<Logger, 'warn'>;
}

export type JobTrackerLink = (reports: AsyncIterable<proto.TrackerReport>) => AsyncIterable<proto.TrackerCommand>;

/** Runs what a JobTracker sends, whatever carries their messages. It keeps nothing across a restart. */
export class TaskTracker {
  isConnected = false;
  private isDraining = false;
  private readonly id = randomUUID();
  private readonly slots: number;
  private readonly attemptHost: AttemptHost;
  private readonly jobs = new Map<string, HostedJob>();
  private readonly attempts = new Map<string, { attempt: RunningAttempt; finished: Promise<void> }>();
  /** Clean-ups under way, which `stop` waits for. */
  private readonly chores = new Set<Promise<void>>();
  private readonly endedAttempts = new Tally('succeeded', 'failed', 'killed');
  private reports = new Mailbox<proto.TrackerReport>();
  private readonly heartbeat = setInterval(() => this.beat(), HEARTBEAT_MS);

  constructor(private readonly options: TaskTrackerOptions) {
    const { settings, accounts = NO_ISOLATION } = options;
    this.slots = settings.get('slots') || machineSlots();
    const clock = new AwakeClock(systemClock, 2 * HEARTBEAT_MS);
    const archives = new ArchiveCache(join(options.jobsDirectory, '.archives'), settings.get('archiveCacheBytes'));
    this.attemptHost = {
      ...options,
      clock,
      archives,
      accounts,
      children: new ChildPool(this.slots, accounts.expected),
      taskPath: settings.get('taskPath'),
    };
    this.attemptHost.children.warmUp();
  }

  /** Obeys one JobTracker stream until it ends. Attempts end with it, since they will be given to others. */
  async follow(link: JobTrackerLink): Promise<void> {
    const { host, address, settings } = this.options;
    const rack = rackOf(settings, host);
    this.reports = new Mailbox();
    this.reports.push({
      hello: { trackerId: this.id, host, rack, address, slots: this.slots, jobIds: [...this.jobs.keys()] },
    });
    try {
      for await (const command of link(this.reports)) this.obey(command);
    } finally {
      this.isConnected = false;
      this.reports.close();
      await this.abortAttempts(() => true);
    }
  }

  serveSegments(request: proto.FetchSegmentsRequest): AsyncIterable<proto.SegmentPieceInit> {
    const job = this.jobs.get(request.jobId);
    if (!job) throw new HowdahError('NOT_FOUND', `This TaskTracker holds no output of ${request.jobId}.`);
    return job.mapOutputs.serve(request);
  }

  metrics(): proto.Metric[] {
    const mapOutputBytes = [...this.jobs.values()].reduce((sum, { mapOutputs }) => sum + mapOutputs.bytes, 0);
    return [
      metric('howdah_tasktracker_slots', 'Tasks that can run at once.', this.slots),
      metric('howdah_tasktracker_busy_slots', 'Attempts that are running.', this.attempts.size),
      metricBy('outcome', 'howdah_tasktracker_ended_attempts_total', 'Attempts that have ended.', this.endedAttempts),
      metric('howdah_tasktracker_map_output_bytes', 'Map output kept for reducers.', mapOutputBytes),
      metric(
        'howdah_tasktracker_isolates_tasks',
        'Whether tasks run under accounts of their own.',
        this.attemptHost.accounts.isolates,
      ),
    ];
  }

  /** Takes no more attempts, and waits until those it has are done and no job needs its map output. */
  async drain(deadline: AbortSignal): Promise<void> {
    this.isDraining = true;
    this.beat();
    const isNeeded = (): boolean =>
      this.attempts.size > 0 || [...this.jobs.values()].some(({ mapOutputs }) => mapOutputs.bytes > 0);
    do await sleep(DRAIN_POLL_MS);
    while (this.isConnected && isNeeded() && !deadline.aborted);
  }

  async stop(): Promise<void> {
    clearInterval(this.heartbeat);
    this.reports.close();
    await this.abortAttempts(() => true);
    await Promise.all([this.attemptHost.children.close(), ...this.chores]);
    await removeTree(this.options.jobsDirectory);
    this.attemptHost.accounts.close();
  }

  private obey({
    welcome,
    brief,
    launch,
    killAttempt,
    grantCommit,
    releaseJob,
    releaseMapOutputs,
  }: proto.TrackerCommand): void {
    if (welcome) this.isConnected = true;
    if (brief && !this.jobs.has(brief.jobId))
      this.jobs.set(brief.jobId, new HostedJob(brief, this.options.jobsDirectory));
    if (launch) this.launch(required(launch.assignment, 'assignment'), launch.credential);
    if (killAttempt) this.attempts.get(killAttempt)?.attempt.abort(KILLED);
    if (grantCommit) this.attempts.get(grantCommit)?.attempt.grantCommit();
    if (releaseJob) this.inBackground(this.release(releaseJob));
    if (releaseMapOutputs) this.inBackground(this.jobs.get(releaseMapOutputs)?.releaseMapOutputs());
  }

  private launch(assignment: proto.Assignment, credential: string): void {
    const { reports } = this;
    const job = required(this.jobs.get(assignment.jobId), 'briefing before its launch');
    const attempt = new RunningAttempt(job, { assignment, credential }, this.attemptHost, (report) =>
      reports.push(report),
    );
    const finished = attempt.run().then((end) => {
      this.attempts.delete(assignment.attemptId);
      this.endedAttempts.add(end.failure === KILLED ? 'killed' : end.failure ? 'failed' : 'succeeded');
      reports.push({ end });
      this.inBackground(attempt.tidy());
    });
    this.attempts.set(assignment.attemptId, { attempt, finished });
  }

  private async release(jobId: string): Promise<void> {
    const { children } = this.attemptHost;
    const job = this.jobs.get(jobId);
    this.jobs.delete(jobId);
    await this.abortAttempts((attempt) => attempt.job === job);
    await children.release(jobId);
    setTimeout(() => children.warmUp(), WARM_UP_DELAY_MS).unref();
    await Promise.all([job && removeTree(job.directory), this.attemptHost.archives.release(jobId)]);
    this.attemptHost.accounts.release(jobId);
  }

  private async abortAttempts(chosen: (attempt: RunningAttempt) => boolean): Promise<void> {
    const doomed = [...this.attempts.values()].filter(({ attempt }) => chosen(attempt));
    for (const { attempt } of doomed) attempt.abort(KILLED);
    await Promise.all(doomed.map(({ finished }) => finished));
  }

  private beat(): void {
    const scratchBytesByJob = Object.fromEntries(
      [...this.jobs].map(([jobId, { mapOutputs }]) => [jobId, mapOutputs.bytes]),
    );
    let processes: ProcessTable | undefined;
    for (const { attempt } of this.attempts.values()) {
      attempt.inspect((processes ??= new ProcessTable()));
      scratchBytesByJob[attempt.job.id] = (scratchBytesByJob[attempt.job.id] ?? 0) + attempt.scratchBytes();
    }
    if (this.isConnected) this.reports.push({ heartbeat: { scratchBytesByJob, draining: this.isDraining } });
  }

  private inBackground(work: Promise<void> | undefined): void {
    if (!work) return;
    const chore = work
      .catch((err: unknown) => this.options.log.warn({ err }, 'could not remove scratch files'))
      .finally(() => this.chores.delete(chore));
    this.chores.add(chore);
  }
}
