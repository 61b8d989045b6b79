import type { Job } from './job.ts';
import type { Attempt } from './task.ts';

/** Attempts that are being stopped or are committing are on their way out, so they count for no one. */
function activeAttempts(job: Job): Attempt[] {
  return [...job.attempts.all.values()].filter(({ stopReason, task }) => stopReason === undefined && !task.committer);
}

function slotsByUser(jobs: readonly Job[], slotsOf: (job: Job) => number): Map<string, number> {
  const slots = new Map<string, number>();
  for (const job of jobs) slots.set(job.user, (slots.get(job.user) ?? 0) + slotsOf(job));
  return slots;
}

/** The jobs that want a slot, most deserving first: by their user's share, by their own, by priority, and then by age. */
export function inFairOrder(jobs: readonly Job[]): Job[] {
  const slots = slotsByUser(jobs, (job) => job.attempts.all.size);
  return jobs
    .filter((job) => job.pendingTasks > 0)
    .sort(
      (a, b) =>
        slots.get(a.user)! - slots.get(b.user)! ||
        a.attempts.all.size / a.weight - b.attempts.all.size / b.weight ||
        b.weight - a.weight,
    );
}

/** The attempt whose slot a starving job may take: the youngest of the job that is furthest over its share. */
export function preemptionVictim(starving: Job, jobs: readonly Job[]): [Job, Attempt] | undefined {
  const held = new Map(jobs.map((job) => [job, activeAttempts(job).length]));
  const slots = slotsByUser(jobs, (job) => held.get(job)!);
  const canSpare = (job: Job): boolean =>
    job.user === starving.user
      ? held.get(job)! >= 2
      : held.get(job)! >= 1 && slots.get(job.user)! >= slots.get(starving.user)! + 2;
  const [victim] = jobs
    .filter(canSpare)
    .sort((a, b) => slots.get(b.user)! - slots.get(a.user)! || held.get(b)! / b.weight - held.get(a)! / a.weight);
  return victim && [victim, activeAttempts(victim).at(-1)!];
}
