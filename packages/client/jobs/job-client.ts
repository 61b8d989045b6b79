import { randomUUID } from 'node:crypto';
import type { Settings } from '#config';
import { isTransient, JobTrackerService, retrying, type proto, type RpcClient } from '#rpc';
import type { Connection } from '../connection.ts';
import { Dfs } from '../dfs/index.ts';
import { fileSystems, type FileSystems } from '../fs/file-systems.ts';
import { hasEnded, type JobService } from './job-service.ts';

/** Long enough to ride through a restart of the JobTracker. */
const PATIENCE_MS = 120_000;
/** Submitting includes listing the input, which can be large. */
const SUBMIT_TIMEOUT_MS = 300_000;
const QUIET_WAIT_MS = 1000;

/** Jobs on a cluster. Every call is safe to repeat, and is repeated while the JobTracker is away. */
export class JobClient implements JobService {
  readonly fileSystems: FileSystems;
  readonly settings: Settings;
  private readonly jobtracker: RpcClient<proto.JobTrackerDefinition>;

  constructor(
    private readonly connection: Connection,
    private readonly patienceMs = PATIENCE_MS,
  ) {
    this.fileSystems = fileSystems(new Dfs(connection));
    this.settings = connection.settings;
    this.jobtracker = connection.channels.client(JobTrackerService, connection.addresses.jobtracker, connection.caller);
  }

  async newJobId(): Promise<string> {
    return (await this.patiently(() => this.jobtracker.call('NewJobId', {}))).jobId;
  }

  submit(spec: proto.JobSpec, chosen?: proto.SubmitterChoicesInit): Promise<proto.JobStatus> {
    const request = { requestId: randomUUID(), spec, chosen };
    return this.patiently(() => this.jobtracker.call('SubmitJob', request, SUBMIT_TIMEOUT_MS));
  }

  async *watch(jobId: string): AsyncGenerator<proto.JobStatus> {
    for (;;) {
      const { updates, first } = await this.patiently(async () => {
        const stream = this.jobtracker.stream('WatchJob', { jobId });
        return { updates: stream, first: await stream.next() };
      });
      try {
        for (let next = first; !next.done; next = await updates.next()) {
          yield next.value;
          if (hasEnded(next.value)) return;
        }
      } catch (error) {
        if (!isTransient(error)) throw error;
      } finally {
        await updates.return(undefined);
      }
    }
  }

  async status(jobId: string): Promise<proto.JobStatus> {
    const updates = this.watch(jobId);
    const { value } = await updates.next();
    await updates.return(undefined);
    return value as proto.JobStatus;
  }

  async kill(jobId: string): Promise<void> {
    await this.patiently(() => this.jobtracker.call('KillJob', { jobId }));
  }

  /** Running and remembered jobs, oldest first, without their counters. */
  async list(): Promise<proto.JobStatus[]> {
    return (await this.patiently(() => this.jobtracker.call('ListJobs', {}))).jobs;
  }

  attempts(jobId: string, options?: { attemptId?: string; omitLogs?: boolean }): AsyncIterable<proto.AttemptSummary> {
    return this.jobtracker.stream('ListAttempts', { jobId, ...options });
  }

  /** The TaskTrackers' load, and the last hour's throughput. */
  activity(): Promise<proto.JobActivity> {
    return this.patiently(() => this.jobtracker.call('GetActivity', {}));
  }

  input(jobId: string): Promise<proto.JobInput> {
    return this.patiently(() => this.jobtracker.call('GetJobInput', { jobId }));
  }

  async close(): Promise<void> {
    this.connection.channels.close();
  }

  private patiently<T>(operation: () => Promise<T>): Promise<T> {
    return retrying(operation, {
      patienceMs: this.patienceMs,
      onRetry: (_, waitedMs) => {
        if (waitedMs >= QUIET_WAIT_MS)
          this.connection.onWait?.(`The JobTracker at ${this.jobtracker.address} does not answer.`);
      },
    });
  }
}
