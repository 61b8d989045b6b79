import { createInterface } from 'node:readline';
import { hasCode, messageOf } from '#base';
import { hasEnded, JobClient, jobIdOf } from '#client';
import { connect, trackingUrl } from '#cluster';
import type { proto } from '#rpc';
import { failureInfo, JobLog, log } from '../streaming/job-log.ts';
import { AttemptReports } from './attempt-reports.ts';
import { JavaSubmitter, type StagedJob } from './submitter.ts';

interface Call {
  id: number;
  method: keyof Bridge;
  arguments: never;
}

const send = (message: object): void => void process.stdout.write(`${JSON.stringify(message)}\n`);

/** Answers the adapter in a job's driver, which starts this process, until the driver ends. */
export async function runBridge(): Promise<number> {
  // Not at once: a failure to connect belongs in the answer to a call, where the driver will throw it.
  let bridge: Promise<Bridge> | undefined;
  let killing: Promise<void> | undefined;
  const open = async (): Promise<Bridge> => new Bridge(new JobClient(await connect()));
  process.once('SIGINT', () => void (killing = bridge?.then((opened) => opened.killSubmitted())));
  for await (const line of createInterface(process.stdin)) {
    const { id, method, arguments: given } = JSON.parse(line) as Call;
    (bridge ??= open())
      .then<unknown>((opened) => opened[method](given))
      .then(
        (result) => send({ id, result: result ?? null }),
        (error: unknown) => send({ id, error: messageOf(error) }),
      );
  }
  await killing;
  return 0;
}

/** Each public method is a call of the adapter's. */
class Bridge {
  private readonly submitter: JavaSubmitter;
  private readonly reports: AttemptReports;
  private readonly unfinished = new Set<string>();

  constructor(private readonly client: JobClient) {
    this.submitter = new JavaSubmitter(client);
    this.reports = new AttemptReports(client);
  }

  newJobId(): Promise<string> {
    return this.submitter.begin();
  }

  async submit(job: StagedJob): Promise<void> {
    this.unfinished.add((await this.submitter.submit(job)).id);
  }

  /** Resolves once the first status has been sent, if there is such a job. The rest follow as they come. */
  async watch({ jobId }: proto.JobRef): Promise<void> {
    const updates = this.client.watch(jobId);
    const jobLog = this.unfinished.has(jobId) ? new JobLog() : undefined;
    const pass = (status: proto.JobStatus): void => {
      // Whether or not the driver prints anything, exceptions reach its terminal.
      jobLog?.troubles(status);
      if (jobLog && status.state === 'FAILED' && !status.failure?.attemptId)
        log('ERROR', 'mapreduce.Job', failureInfo(status));
      if (hasEnded(status)) this.unfinished.delete(jobId);
      send({ status: this.describe(status) });
    };
    try {
      pass((await updates.next()).value as proto.JobStatus);
    } catch (error) {
      if (hasCode(error, 'NOT_FOUND')) return;
      throw error;
    }
    const follow = async (): Promise<void> => {
      for await (const status of updates) pass(status);
    };
    // The driver then asks again, and hears what is wrong.
    follow().catch(() => send({ unwatched: jobId }));
  }

  kill({ jobId }: proto.JobRef): Promise<void> {
    return this.client.kill(jobId);
  }

  async killSubmitted(): Promise<void> {
    for (const jobId of this.unfinished) {
      process.stderr.write(`\nKilling ${jobId}.\n`);
      await this.client.kill(jobId);
    }
  }

  async jobs(): Promise<object[]> {
    return (await this.client.list()).map((status) => this.describe(status));
  }

  async trackers(): Promise<object[]> {
    return (await this.client.activity()).trackers;
  }

  async endedAttempts({ jobId, from, max }: { jobId: string; from: number; max: number }): Promise<object[]> {
    return (await this.reports.ofEndedJob(jobId)).slice(from, from + max);
  }

  leadingAttempts({ jobId, kind }: { jobId: string; kind: string }): Promise<object[]> {
    return this.reports.leading(jobId, kind);
  }

  async diagnostics({ attemptId }: { attemptId: string }): Promise<string> {
    for await (const { note } of this.client.attempts(jobIdOf(attemptId), { attemptId, omitLogs: true })) return note;
    return '';
  }

  private describe(status: proto.JobStatus): object {
    const { id, name, user, state, submittedMs, finishedMs, counters, maps, reduces } = status;
    return {
      id,
      name,
      user,
      submittedMs,
      finishedMs,
      counters,
      state: state === 'QUEUED' ? 'PREP' : state,
      maps: maps?.fraction ?? 0,
      reduces: reduces?.fraction ?? 0,
      url: trackingUrl(id),
      failure: failureInfo(status),
    };
  }
}
