import { HowdahError } from '#base';
import { SETTINGS, type Settings } from '#config';
import {
  describeIdentity,
  required,
  requireDaemon,
  type Authority,
  type HandlersOf,
  type Identity,
  type JobTrackerService,
  type proto,
} from '#rpc';
import type { JobTracker } from './jobtracker.ts';

/** Decides who may do what, and leaves the rest to the JobTracker. */
export function jobTrackerHandlers(
  jobtracker: JobTracker,
  authority: Authority,
  settings: Settings,
): HandlersOf<typeof JobTrackerService> {
  const submitters = [
    authority.owner,
    ...settings
      .get('submitters')
      .split(',')
      .map((user) => user.trim()),
  ];

  // Where users can join, only the roll counts, since the NameNode has the owner's consent for each name on it.
  const maySubmit = (user: string): boolean =>
    authority.roll
      ? user === authority.owner || !!authority.roll.userNamed(user)?.maySubmit
      : submitters.includes(user);

  function submitter(caller: Identity): string {
    if (caller.kind === 'user' && maySubmit(caller.user)) return caller.user;
    const remedy = authority.roll
      ? "The cluster's owner can allow it with: howdah admin user add NAME --submit"
      : `The cluster's owner can name those who may in ${SETTINGS.submitters.name}`;
    throw new HowdahError('PERMISSION_DENIED', `${describeIdentity(caller)} may not submit jobs. ${remedy}.`);
  }

  const controls = (caller: Identity, { user }: proto.JobStatus): caller is Identity & { kind: 'user' } =>
    caller.kind === 'user' && (caller.user === user || authority.isOwner(caller));

  function controller(caller: Identity, jobId: string): string {
    const status = jobtracker.status(jobId);
    if (controls(caller, status)) return caller.user;
    throw new HowdahError(
      'PERMISSION_DENIED',
      `${jobId} belongs to ${status.user}. Only they or the cluster's owner may do that.`,
    );
  }

  return {
    NewJobId(_, caller) {
      submitter(caller);
      return { jobId: jobtracker.newJobId() };
    },
    SubmitJob: ({ requestId, spec, chosen }, caller) =>
      jobtracker.submit(
        submitter(caller),
        required(requestId || undefined, 'request id'),
        required(spec, 'spec'),
        chosen,
      ),
    ListJobs: () => ({ jobs: jobtracker.list() }),
    async *WatchJob({ jobId }, caller, ended) {
      for await (const status of jobtracker.watch(jobId, ended)) {
        // Failures and counters can quote the job's data.
        yield controls(caller, status) ? status : { ...status, failure: null, retried: [], counters: [] };
      }
    },
    async KillJob({ jobId }, caller) {
      await jobtracker.kill(jobId, controller(caller, jobId));
      return {};
    },
    async *ListAttempts({ jobId, attemptId, omitLogs }, caller) {
      controller(caller, jobId);
      for await (const summary of jobtracker.attempts(jobId)) {
        if (attemptId && summary.attemptId !== attemptId) continue;
        yield omitLogs ? { ...summary, log: summary.log.slice(0, 1) } : summary;
      }
    },
    GetActivity: () => jobtracker.activity(),
    GetJobInput({ jobId }, caller) {
      controller(caller, jobId);
      return jobtracker.input(jobId);
    },
    Serve(reports, caller) {
      requireDaemon(caller, 'tasktracker');
      return jobtracker.serve(reports);
    },
  };
}
