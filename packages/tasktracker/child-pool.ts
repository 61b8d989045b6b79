import type { TaskAccount } from './task-account.ts';
import { TaskChild } from './task-child.ts';

/** Keeps children warm. One that has run a job's code is only ever used for that job again. */
export class ChildPool {
  private fresh: TaskChild[] = [];
  /** Oldest first. */
  private idle: { jobId: string; child: TaskChild }[] = [];
  private closed = false;

  constructor(
    private readonly size: number,
    /** A process cannot change its account, so children are warmed for the one that last needed one. */
    private likelyAccount: TaskAccount | undefined,
  ) {}

  /** Starts children ahead of the job that will need them. */
  warmUp(): void {
    const { likelyAccount } = this;
    if (this.closed || !likelyAccount) return;
    this.keepFreshOf(likelyAccount);
    while (this.fresh.length < this.size) this.fresh.push(new TaskChild(likelyAccount));
  }

  take(jobId: string, account: TaskAccount): TaskChild {
    const used = this.idle.findIndex((entry) => entry.jobId === jobId && entry.child.isAlive);
    if (used !== -1) return this.idle.splice(used, 1)[0]!.child;
    this.likelyAccount = account;
    this.keepFreshOf(account);
    return this.fresh.shift() ?? new TaskChild(account);
  }

  /** Only for a child whose attempt succeeded. */
  giveBack(jobId: string, child: TaskChild): void {
    if (this.idle.push({ jobId, child }) > this.size) void this.idle.shift()!.child.kill();
  }

  async release(jobId: string): Promise<void> {
    const theirs = this.idle.filter((entry) => entry.jobId === jobId);
    this.idle = this.idle.filter((entry) => entry.jobId !== jobId);
    await Promise.all(theirs.map(({ child }) => child.kill()));
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all(
      [...this.fresh.splice(0), ...this.idle.splice(0).map(({ child }) => child)].map((child) => child.kill()),
    );
  }

  private keepFreshOf(account: TaskAccount): void {
    for (const child of this.fresh) if (child.account !== account) void child.kill();
    this.fresh = this.fresh.filter((child) => child.isAlive && child.account === account);
  }
}
