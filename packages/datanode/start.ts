import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DataNodeAccess } from '#client';
import { rackOf } from '#config';
import {
  Channels,
  daemonServer,
  DataNodeService,
  NameNodeLinkService,
  Reconnector,
  type DaemonContext,
  type proto,
  type RunningDaemon,
} from '#rpc';
import { Attendant, type NodeParts } from './attendant.ts';
import { Copier } from './copier.ts';
import { Disks } from './disks.ts';
import { dataNodeHandlers } from './handlers.ts';
import { NodeIdentity } from './identity.ts';
import { DataNodeMetrics } from './metrics.ts';
import { Replicas } from './replicas.ts';
import { scrub } from './scrubber.ts';
import { blockDirectoryOf } from './volume.ts';
import { Writes } from './writes.ts';

/** Long enough for the NameNode to hear, and for writers to begin the blocks that it has placed here. */
const NOTICE_MS = 300;

export async function startDataNode(context: DaemonContext): Promise<RunningDaemon> {
  const { authority, settings, host, log } = context;
  const access: DataNodeAccess = {
    channels: new Channels(context.dialing),
    caller: { credential: authority.credentialOf('datanode') },
    settings,
  };
  const node = await openNode(context, access);
  const { identity, disks, replicas } = node;

  let attendant: Attendant | undefined;
  const namenode = access.channels.client(NameNodeLinkService, context.addresses.namenode, access.caller);
  const link = new Reconnector(log, (signal) => {
    attendant = new Attendant(node, {
      uuid: identity.uuid,
      host,
      rack: rackOf(settings, host),
      address,
      blockDirectories: disks.roots.map(blockDirectoryOf),
    });
    return attendant.attend(namenode, signal);
  });
  const health = (): proto.Health => {
    if (disks.volumes.length === 0) return { ready: false, reason: `No disk works. ${disks.failures.join(' ')}` };
    if (node.isDraining) return { ready: false, reason: 'It is stopping.' };
    if (attendant?.hasReported) return { ready: true, reason: '' };
    return { ready: false, reason: link.problem ?? 'It is reporting to the NameNode.' };
  };
  const metrics = new DataNodeMetrics(node);
  const server = daemonServer(context, health, () => metrics.read());
  server.add(DataNodeService, metrics.metering(dataNodeHandlers(node, authority, access)));
  const address = await server.listen(context.port).catch(async (error: unknown) => {
    await disks.close();
    throw error;
  });
  link.start();

  // A disk that hangs delays its check, but not the heartbeat.
  let checking: Promise<void> | undefined;
  const heartbeat = setInterval(() => {
    attendant?.beat();
    checking ??= disks.check().finally(() => (checking = undefined));
  }, settings.get('heartbeatIntervalMs'));
  const stopping = new AbortController();
  const scrubbing = scrub(context, disks, replicas, stopping.signal);

  return {
    address,
    async drain(deadline) {
      node.isDraining = true;
      attendant?.beat();
      await sleep(NOTICE_MS);
      await server.finishStreams(deadline);
    },
    async stop() {
      server.close();
      clearInterval(heartbeat);
      stopping.abort();
      await Promise.all([link.stop(), checking, scrubbing]);
      access.channels.close();
      await disks.close();
    },
  };
}

async function openNode(
  { dataDir, clusterId, settings, log }: DaemonContext,
  access: DataNodeAccess,
): Promise<NodeParts> {
  const identity = await NodeIdentity.open(dataDir, clusterId);
  const configured = settings.get('dataDirectories');
  // With the uuid in every path, a reader that finds a replica's files on its own machine has found this node's.
  const roots = (configured.length > 0 ? configured : [dataDir]).map((directory) => join(directory, identity.uuid));
  const replicas = new Replicas(log);
  const options = { clusterId, reservedBytes: settings.get('dataNodeReservedBytes'), onDamage: log.warn.bind(log) };
  const disks = new Disks(roots, options, replicas, log);
  await disks.open();
  return {
    identity,
    disks,
    replicas,
    writes: new Writes(replicas, disks),
    copier: new Copier(replicas, disks, access),
    log,
  };
}
