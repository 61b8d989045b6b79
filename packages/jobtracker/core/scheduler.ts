import { Meter, type Clock } from '#base';
import { jobIdOf } from '#client';
import { SETTINGS, type Settings } from '#config';
import { failure } from '#engine';
import type { proto } from '#rpc';
import type { Effect, Surroundings } from './effects.ts';
import { inFairOrder, preemptionVictim } from './fair-share.ts';
import { Job } from './job.ts';
import type { JobRecord } from './job-record.ts';
import { admitJobs, enforceRunTime, enforceScratch } from './limits.ts';
import { summaryOf, type TaskResult } from './task.ts';
import { Trackers } from './trackers.ts';

const bytesDone = ({ fraction, inputBytes }: proto.AttemptProgress): number => fraction * inputBytes;

/**
 * Every decision of the JobTracker. It does no I/O: each method takes something that happened, and returns what
 * should be done about it. Reports that come late or twice are ignored.
 */
export class Scheduler {
  /** The jobs that have not ended, oldest first. */
  private readonly jobs = new Map<string, Job>();
  private readonly world: Surroundings;
  private readonly processed: Meter;

  constructor(clock: Clock, clusterSettings: Settings) {
    this.world = { clock, clusterSettings, trackers: new Trackers(clock, clusterSettings), effects: [] };
    this.processed = new Meter(clock);
  }

  jobSubmitted(record: JobRecord, spec: proto.JobSpec): Effect[] {
    this.jobs.set(record.status.id, new Job(record, spec, this.world));
    return this.decide();
  }

  /** Takes up a job that had not ended when the JobTracker stopped. */
  jobRestored(record: JobRecord, spec: proto.JobSpec): Effect[] {
    const job = new Job({ ...record, restarts: record.restarts + 1 }, spec, this.world);
    this.jobs.set(job.id, job);
    if (job.phase !== 'queued') job.start();
    return this.decide();
  }

  stepPrepared(jobId: string, plan: proto.StepPlan, saved: ReadonlyMap<string, TaskResult>): Effect[] {
    this.jobs.get(jobId)?.prepared(plan, saved);
    return this.decide();
  }

  stepCommitted(jobId: string): Effect[] {
    this.jobs.get(jobId)?.committed();
    return this.decide();
  }

  /** A step could not be prepared or committed. */
  jobFailed(jobId: string, reason: proto.Failure): Effect[] {
    this.jobs.get(jobId)?.fail(reason);
    return this.decide();
  }

  jobBlocked(jobId: string, reason: string): void {
    const job = this.jobs.get(jobId);
    if (job) job.blockedBy = reason;
  }

  jobKilled(jobId: string, byWhom: string): Effect[] {
    this.jobs.get(jobId)?.abort('KILLED', failure('PROGRAM', `The job was killed by ${byWhom}.`));
    return this.decide();
  }

  cleanedUp(jobId: string): Effect[] {
    this.jobs.get(jobId)?.cleanedUp();
    this.jobs.delete(jobId);
    return this.decide();
  }

  /** A tracker says hello only after it has killed whatever it was running. */
  trackerJoined(hello: proto.TrackerHello): Effect[] {
    this.forget(hello.trackerId);
    this.world.trackers.add(hello);
    return this.decide();
  }

  trackerLeft(trackerId: string): Effect[] {
    this.forget(trackerId);
    return this.decide();
  }

  trackerReported(trackerId: string, { heartbeat, progress, end, grantRequest }: proto.TrackerReport): Effect[] {
    const tracker = this.world.trackers.get(trackerId);
    if (!tracker) return [];
    tracker.lastHeardMs = this.world.clock.monotonicMs();
    if (heartbeat) tracker.scratchBytesByJob = heartbeat.scratchBytesByJob;
    if (heartbeat) tracker.isDraining = heartbeat.draining;

    const latest = progress ?? end?.last;
    const attemptId = (latest ?? grantRequest)?.attemptId ?? '';
    const job = this.jobs.get(jobIdOf(attemptId));
    const attempt = job?.attempts.all.get(attemptId);
    if (!job || attempt?.tracker !== tracker) return [];
    if (latest) {
      this.processed.add(bytesDone(latest) - bytesDone(attempt.progress));
      attempt.progress = { ...latest, log: latest.log || attempt.progress.log };
    }
    if (end) job.attemptEnded(attempt, end);
    else if (grantRequest) job.commitRequested(attempt, grantRequest);
    else return [];
    return this.decide();
  }

  /** Call it several times a second. Nothing that can be done at once waits for it. */
  tick(): Effect[] {
    const { clock, clusterSettings, trackers, effects } = this.world;
    const nowMs = clock.monotonicMs();
    const expiryMs = clusterSettings.get('trackerExpiryMs');
    for (const { id } of trackers.all.filter(({ lastHeardMs }) => nowMs - lastHeardMs > expiryMs)) {
      effects.push({ kind: 'dropTracker', trackerId: id });
      this.forget(id);
    }
    const jobs = [...this.jobs.values()];
    enforceRunTime(jobs, clusterSettings, nowMs);
    enforceScratch(jobs, clusterSettings, trackers.all);
    this.fillSlots(jobs);
    this.relieveStarvation(jobs, nowMs);
    for (const job of jobs) job.tick(nowMs);
    return this.decide();
  }

  get unfinishedJobs(): number {
    return this.jobs.size;
  }

  /** Whether trackers should keep what they hold for the job. */
  usesTrackers(jobId: string): boolean {
    return (this.jobs.get(jobId)?.phase ?? 'ending') !== 'ending';
  }

  status(jobId: string): proto.JobStatus | undefined {
    const job = this.jobs.get(jobId);
    return job && { ...job.status(), waitingFor: this.obstacleOf(job) };
  }

  activeAttempts(jobId: string): proto.AttemptSummary[] {
    return [...(this.jobs.get(jobId)?.attempts.all.values() ?? [])].map((attempt) => summaryOf(attempt));
  }

  activity(): proto.JobActivityInit {
    return {
      trackers: this.world.trackers.all.map(({ host, slots, attempts }) => ({ host, slots, running: attempts.size })),
      processed: this.processed.read(),
    };
  }

  private decide(): Effect[] {
    const jobs = [...this.jobs.values()];
    admitJobs(jobs, this.world.clusterSettings);
    this.fillSlots(jobs);
    return this.world.effects.splice(0);
  }

  private fillSlots(jobs: readonly Job[]): void {
    for (let launched = true; launched;) {
      const wanting = inFairOrder(jobs);
      const free = wanting.length > 0 ? this.world.trackers.free() : [];
      launched = free.length > 0 && wanting.some((job) => job.launchPending(free));
    }
  }

  /** Fair order only shares slots as they come free, which long tasks could put off for hours. */
  private relieveStarvation(jobs: readonly Job[], nowMs: number): void {
    const patienceMs = this.world.clusterSettings.get('preemptAfterMs');
    for (const job of inFairOrder(jobs).filter(({ attempts }) => attempts.all.size === 0)) {
      job.starvedSinceMs ??= nowMs;
      if (patienceMs === 0 || nowMs - job.starvedSinceMs < patienceMs) continue;
      const [victim, attempt] = preemptionVictim(job, jobs) ?? [];
      if (!victim) continue;
      victim.attempts.stop(attempt!, `Its slot was needed by ${job.id}, which had none.`);
      // Not again until this slot has had time to come free.
      job.starvedSinceMs = nowMs - patienceMs / 2;
    }
  }

  private forget(trackerId: string): void {
    const tracker = this.world.trackers.get(trackerId);
    if (!tracker) return;
    this.world.trackers.remove(tracker);
    for (const job of this.jobs.values()) job.trackerLost(tracker);
  }

  private obstacleOf(job: Job): string {
    if (job.phase === 'queued') {
      const limit = this.world.clusterSettings.get('userRunningJobs');
      return `another job of ${job.user} to end: ${limit} may run at once (${SETTINGS.userRunningJobs.name})`;
    }
    if (job.pendingTasks === 0 || job.attempts.all.size > 0) return job.blockedBy;
    const slots = this.world.trackers.all.reduce((sum, tracker) => sum + tracker.slots, 0);
    if (slots === 0) return 'a TaskTracker: none is connected (`howdah start` brings back any that died)';
    return this.world.trackers.free().length > 0
      ? 'a slot on a host that suits it'
      : `a slot: other jobs are using all ${slots}`;
  }
}
