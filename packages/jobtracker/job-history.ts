import type { JobRecord } from './core/job-record.ts';

/** Clients expect the number in a job id to have exactly four digits. */
const JOBS_PER_SERIES = 9999;

/** The latest saved record of every job that is running or remembered, oldest first. */
export class JobHistory {
  private readonly records = new Map<string, JobRecord>();
  private readonly idByRequest = new Map<string, string>();
  private series = 0;
  private lastNumber = JOBS_PER_SERIES;

  /** `idPrefix` goes before the series in each id. */
  constructor(
    private readonly idPrefix: string,
    private readonly endedJobsKept: number,
    private readonly startedMs: number,
  ) {}

  get all(): JobRecord[] {
    return [...this.records.values()];
  }

  get(jobId: string): JobRecord | undefined {
    return this.records.get(jobId);
  }

  submittedAs(user: string, requestId: string): JobRecord | undefined {
    return this.records.get(this.idByRequest.get(`${user}/${requestId}`) ?? '');
  }

  /** Each run of the JobTracker starts a series, named by the time, and later than any it has seen. */
  newId(nowMs: number): string {
    if (this.lastNumber === JOBS_PER_SERIES) {
      this.series = Math.max(nowMs, this.series + 1);
      this.lastNumber = 0;
    }
    return `job_${this.idPrefix}${this.series}_${String(++this.lastNumber).padStart(4, '0')}`;
  }

  /** Whether `newId` may have given this, even before a restart, and no job has it yet. It will never give it again. */
  isReserved(jobId: string): boolean {
    const [series, number] = /^job_([1-9]\d{0,14})_(\d{4})$/.exec(jobId)?.slice(1).map(Number) ?? [];
    if (series === undefined || this.records.has(jobId)) return false;
    return series === this.series ? number! <= this.lastNumber : series < Math.max(this.series, this.startedMs);
  }

  put(record: JobRecord): void {
    const { id, user } = record.status;
    this.records.set(id, record);
    this.idByRequest.set(`${user}/${record.requestId}`, id);
    this.series = Math.max(this.series, Number(id.split('_')[1]!.slice(this.idPrefix.length)));
  }

  /** Drops the jobs that ended longest ago, down to the limit, and returns their ids. */
  prune(): string[] {
    const ended = this.all
      .filter(({ phase }) => phase === 'ended')
      .sort((a, b) => b.status.finishedMs - a.status.finishedMs);
    return ended.slice(this.endedJobsKept).map(({ status, requestId }) => {
      this.records.delete(status.id);
      this.idByRequest.delete(`${status.user}/${requestId}`);
      return status.id;
    });
  }
}
