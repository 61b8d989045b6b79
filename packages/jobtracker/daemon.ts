import { join } from 'node:path';
import { Dfs, JobFences, type Connection } from '#client';
import { Channels, daemonServer, JobTrackerService, type DaemonContext, type RunningDaemon } from '#rpc';
import { jobTrackerHandlers } from './handlers.ts';
import type { JobStorage } from './job-storage.ts';
import { FORMAT_VERSION } from './job-store.ts';
import { JobTracker } from './jobtracker.ts';
import { jobTrackerMetrics } from './metrics.ts';

export async function startJobTracker(context: DaemonContext): Promise<RunningDaemon> {
  const { dataDir, clusterId, settings, authority, log, crash } = context;
  // Loaded here so that a local job, which needs the rest of this package, does not wait for level.
  const { DiskReserve, DurableStore, watchDisk } = await import('#store');
  const reserve = await DiskReserve.open(dataDir, settings.get('jobTrackerReservedBytes'));
  const store = await DurableStore.open(join(dataDir, 'jobs'), {
    kind: 'jobtracker',
    formatVersion: FORMAT_VERSION,
    clusterId,
    whenFull: { reserve, lastResort: 'wait' },
  });
  let diskFull: string | undefined;
  const diskWatch = watchDisk({ ...context, owner: 'JobTracker', reserve }, (problem) => (diskFull = problem));
  const channels = new Channels(context.dialing);
  const jobtracker = await JobTracker.start({
    store,
    storage: clusterStorage(context, channels),
    settings,
    idPrefix: '',
    diskFull: () => diskFull,
    log,
    crash,
  });
  const server = daemonServer(
    context,
    () => ({ ready: true, reason: '' }),
    () => jobTrackerMetrics(jobtracker),
  );
  server.add(JobTrackerService, jobTrackerHandlers(jobtracker, authority, settings));
  authority.roll?.onChange(() => killJobsOfRemovedUsers(jobtracker, context));
  killJobsOfRemovedUsers(jobtracker, context);
  return {
    address: await server.listen(context.port),
    async stop() {
      jobtracker.stop();
      server.close();
      channels.close();
      await diskWatch.stop();
      await store.close();
    },
  };
}

function killJobsOfRemovedUsers(jobtracker: JobTracker, { authority: { roll, owner }, log }: DaemonContext): void {
  for (const { id, user, state } of roll ? jobtracker.list() : []) {
    if (user === owner || roll?.userNamed(user) || (state !== 'QUEUED' && state !== 'RUNNING')) continue;
    jobtracker.kill(id, `the removal of ${user}`).catch((err: unknown) => log.warn({ err }, `could not kill ${id}`));
  }
}

function clusterStorage({ addresses, authority, settings }: DaemonContext, channels: Channels): JobStorage {
  const credential = authority.credentialOf('jobtracker');
  const connection: Connection = { addresses, caller: { credential }, user: authority.owner, settings, channels };
  const fences = new JobFences(connection);
  // A task's credential, which its user can read, ends with that user's own.
  const memberIdOf = (user: string): string | undefined =>
    user === authority.owner ? undefined : authority.roll && (authority.roll.userNamed(user)?.id ?? '');
  return {
    fileSystemOf: (user) => new Dfs({ ...connection, caller: { credential, actAs: user }, user }),
    credentialOf: (attempt) => authority.issue({ kind: 'attempt', ...attempt, memberId: memberIdOf(attempt.user) }),
    openJob: (jobId) => fences.openJob(jobId),
    fenceAttempt: (jobId, attemptId) => fences.fenceAttempt(jobId, attemptId),
    closeJob: (jobId) => fences.closeJob(jobId),
  };
}
