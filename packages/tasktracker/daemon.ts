import { join } from 'node:path';
import { Dfs } from '#client';
import {
  Channels,
  daemonServer,
  JobTrackerService,
  Reconnector,
  requireDaemon,
  TaskTrackerService,
  type DaemonContext,
  type RunningDaemon,
} from '#rpc';
import { openTaskAccounts } from './isolation/open-accounts.ts';
import { removeTree } from './remove-tree.ts';
import { TaskTracker } from './tasktracker.ts';

const FETCH_STALL_MS = 8000;

export async function startTaskTracker(context: DaemonContext): Promise<RunningDaemon> {
  const { dataDir, host, addresses, authority, settings, log } = context;
  const caller = { credential: authority.credentialOf('tasktracker') };
  const channels = new Channels(context.dialing);
  const jobsDirectory = join(dataDir, 'jobs');
  const accounts = await openTaskAccounts(settings, jobsDirectory);
  // The JobTracker has written off whatever an earlier run left here.
  await removeTree(jobsDirectory);

  let tracker: TaskTracker | undefined;
  const server = daemonServer(
    context,
    () => {
      const ready = tracker?.isConnected === true;
      return { ready, reason: ready ? '' : `waiting for the JobTracker at ${addresses.jobtracker}` };
    },
    () => tracker?.metrics() ?? [],
  );
  server.add(TaskTrackerService, {
    FetchSegments(request, identity) {
      requireDaemon(identity, 'tasktracker');
      return tracker!.serveSegments(request);
    },
  });
  const address = await server.listen(context.port);
  tracker = new TaskTracker({
    host,
    address,
    jobsDirectory,
    accounts,
    settings,
    log,
    fetchSegments: (source, request, signal) =>
      channels
        .client(TaskTrackerService, source, caller)
        .stream('FetchSegments', request, { signal, stallTimeoutMs: FETCH_STALL_MS }),
    access({ user, spec, settings: jobSettings }, credential) {
      const identity = { addresses, caller: { credential }, user, host };
      return {
        fs: new Dfs({ ...identity, channels, settings: jobSettings }),
        connection: { ...identity, dialing: channels.dialing, properties: spec.properties },
      };
    },
  });

  const jobtracker = channels.client(JobTrackerService, addresses.jobtracker, caller);
  const link = new Reconnector(log, (signal) =>
    tracker.follow((reports) => jobtracker.exchange('Serve', reports, { signal })),
  );
  link.start();

  return {
    address,
    drain: (deadline) => tracker.drain(deadline),
    async stop() {
      await link.stop();
      await tracker.stop();
      server.close();
      channels.close();
    },
  };
}
