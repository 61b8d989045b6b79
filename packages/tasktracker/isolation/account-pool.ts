import { HowdahError } from '#base';
import { SETTINGS } from '#config';
import type { TaskAccount } from '../task-account.ts';

export interface PreparedAccount extends TaskAccount {
  prepare(): Promise<void>;
}

interface Lease<Os> {
  os: Os;
  account: Promise<TaskAccount>;
  jobIds: Set<string>;
}

/** Lends each user one account. A user keeps it between jobs, until another needs it and none is unused. */
export class AccountPool<Os> {
  /** By user, least recently used first. */
  private readonly leases = new Map<string, Lease<Os>>();

  constructor(
    private readonly unused: Os[],
    private readonly open: (os: Os) => PreparedAccount,
  ) {}

  async acquire(job: { id: string; user: string }, forget: (user: string) => Promise<void>): Promise<TaskAccount> {
    const lease = this.leases.get(job.user) ?? this.lend(forget);
    this.leases.delete(job.user);
    this.leases.set(job.user, lease);
    lease.jobIds.add(job.id);
    return lease.account.catch((error: unknown) => {
      // It may still hold something of its last user's, so it is lent to no one again.
      if (this.leases.get(job.user) === lease) this.leases.delete(job.user);
      throw error;
    });
  }

  release(jobId: string): void {
    for (const { jobIds } of this.leases.values()) jobIds.delete(jobId);
  }

  private lend(forget: (user: string) => Promise<void>): Lease<Os> {
    const unused = this.unused.shift();
    if (unused !== undefined) return this.lease(unused, Promise.resolve());
    for (const [user, { os, jobIds }] of this.leases) {
      if (jobIds.size > 0) continue;
      this.leases.delete(user);
      return this.lease(os, forget(user));
    }
    const message = `All ${this.leases.size} task accounts of this host are taken by other users' jobs. Try again later, or add accounts (${SETTINGS.taskAccounts.name}).`;
    throw new HowdahError('LIMIT_EXCEEDED', message);
  }

  private lease(os: Os, forgotten: Promise<void>): Lease<Os> {
    const account = this.open(os);
    return { os, jobIds: new Set(), account: forgotten.then(() => account.prepare()).then(() => account) };
  }
}
