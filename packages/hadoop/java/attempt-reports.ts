import type { JobClient } from '#client';
import type { proto } from '#rpc';

const STATES = { ACTIVE: 'RUNNING', DONE: 'SUCCEEDED', FAULTED: 'FAILED', STOPPED: 'KILLED' } as const;

type Report = Omit<proto.AttemptSummary, 'state'> & { id: string; state: (typeof STATES)[proto.AttemptState] };

/** A job's maps and reducers, in the terms of Hadoop's task reports and completion events. */
export class AttemptReports {
  /** Hadoop's client reads them ten at a time. */
  private latest: { jobId: string; reports: Report[] } | undefined;

  constructor(private readonly client: JobClient) {}

  /** In the order in which they ended. */
  async ofEndedJob(jobId: string): Promise<Report[]> {
    if (this.latest?.jobId === jobId) return this.latest.reports;
    const reports = (await this.all(jobId)).sort((a, b) => a.finishedMs - b.finishedMs);
    this.latest = { jobId, reports };
    return reports;
  }

  /** For each task that has begun, the latest attempt that succeeded, or else the latest of all. */
  async leading(jobId: string, kind: string): Promise<Report[]> {
    const succeeded = ({ state }: Report): number => Number(state === 'SUCCEEDED');
    const ranked = (await this.all(jobId))
      .filter((report) => report.kind === kind)
      .sort((a, b) => a.index - b.index || succeeded(a) - succeeded(b) || a.startedMs - b.startedMs);
    return [...new Map(ranked.map((report) => [report.index, report])).values()];
  }

  private async all(jobId: string): Promise<Report[]> {
    const reports: Report[] = [];
    for await (const attempt of this.client.attempts(jobId, { omitLogs: true })) {
      if (attempt.kind === 'MAP' || attempt.kind === 'REDUCE')
        reports.push({ ...attempt, id: attempt.attemptId, state: STATES[attempt.state] });
    }
    return reports;
  }
}
