import {
  Channels,
  daemonServer,
  metric,
  NameNodeLinkService,
  Reconnector,
  type DaemonContext,
  type RunningDaemon,
} from '#rpc';
import { Follower } from './follower.ts';

export async function startSecondaryNameNode(context: DaemonContext): Promise<RunningDaemon> {
  const follower = new Follower(context);
  const channels = new Channels(context.dialing);
  const credential = context.authority.credentialOf('secondarynamenode');
  const namenode = channels.client(NameNodeLinkService, context.addresses.namenode, { credential });
  const link = new Reconnector(context.log, (signal) => follower.follow(namenode.stream('Follow', {}, { signal })));
  const server = daemonServer(
    context,
    () => ({
      ready: follower.isFollowing,
      reason: follower.isFollowing ? '' : (link.problem ?? "It is copying the NameNode's store."),
    }),
    () => [
      metric(
        'howdah_secondary_changes_total',
        "Changes to the NameNode's store that have been copied.",
        follower.copiedChanges,
      ),
      metric(
        'howdah_secondary_failed_checkpoints_total',
        'Checkpoints that could not be kept.',
        follower.failedCheckpoints,
      ),
    ],
  );
  const address = await server.listen(context.port);
  link.start();
  return {
    address,
    async stop() {
      server.close();
      await link.stop();
      channels.close();
    },
  };
}
