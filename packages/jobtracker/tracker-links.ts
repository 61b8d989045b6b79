import { Mailbox } from '#base';
import type { proto } from '#rpc';

interface Link {
  commands: Mailbox<proto.TrackerCommand>;
  /** The jobs that the tracker may hold files for, and whether it has been briefed on each over this link. */
  jobs: Map<string, boolean>;
}

/** The open streams to TaskTrackers. What waits in each is bounded by the tracker's slots and jobs. */
export class TrackerLinks {
  private readonly links = new Map<string, Link>();

  /** Replaces any earlier stream of the same tracker. */
  open({ trackerId, jobIds }: proto.TrackerHello, isActive: (jobId: string) => boolean): Mailbox<proto.TrackerCommand> {
    this.close(trackerId);
    const commands = new Mailbox<proto.TrackerCommand>();
    this.links.set(trackerId, { commands, jobs: new Map(jobIds.filter(isActive).map((jobId) => [jobId, false])) });
    commands.push({ welcome: {} });
    for (const jobId of jobIds) if (!isActive(jobId)) commands.push({ releaseJob: jobId });
    return commands;
  }

  isCurrent(trackerId: string, commands: Mailbox<proto.TrackerCommand>): boolean {
    return this.links.get(trackerId)?.commands === commands;
  }

  close(trackerId: string): void {
    this.links.get(trackerId)?.commands.close();
    this.links.delete(trackerId);
  }

  closeAll(): void {
    for (const trackerId of this.links.keys()) this.close(trackerId);
  }

  launch(trackerId: string, brief: proto.JobBriefing, launch: proto.Launch): void {
    const link = this.links.get(trackerId);
    if (!link) return;
    if (!link.jobs.get(brief.jobId)) link.commands.push({ brief });
    link.jobs.set(brief.jobId, true);
    link.commands.push({ launch });
  }

  kill(trackerId: string, attemptId: string): void {
    this.links.get(trackerId)?.commands.push({ killAttempt: attemptId });
  }

  grantCommit(trackerId: string, attemptId: string): void {
    this.links.get(trackerId)?.commands.push({ grantCommit: attemptId });
  }

  releaseMapOutputs(jobId: string): void {
    for (const { jobs, commands } of this.links.values())
      if (jobs.has(jobId)) commands.push({ releaseMapOutputs: jobId });
  }

  releaseJob(jobId: string): void {
    for (const { jobs, commands } of this.links.values()) if (jobs.delete(jobId)) commands.push({ releaseJob: jobId });
  }
}
