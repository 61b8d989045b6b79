import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '#base';
import { SETTINGS } from '#config';
import {
  DaemonService,
  diskState,
  howdahVersion,
  interpretersOn,
  NameNodeAdminService,
  obstacleTo,
  type Caller,
  type Channels,
  type proto,
} from '#rpc';
import { clusterDaemons, type ClusterDaemon } from '../cluster-daemons.ts';
import { findDaemon } from '../daemon-records.ts';
import { howdahCommand } from '../hints.ts';
import type { Home } from '../home.ts';
import { activeMembers, addressesOf, readLayout, type Layout } from '../layout.ts';
import { configuredPorts, isFree, PORT_SETTINGS, rpcPortOf } from '../ports.ts';
import { channelsOf, localCaller } from '../reach.ts';
import { titleOf } from '../roles.ts';
import { siteSettings } from '../site-settings.ts';

const EXAMINE_TIMEOUT_MS = 10_000;

export interface SurveyedDaemon extends Pick<
  ClusterDaemon,
  'name' | 'role' | 'host' | 'address' | 'version' | 'health'
> {
  /** Why no connection to it can be opened from here. */
  obstacle?: string | undefined;
  examination?: proto.Examination;
  /** How far its clock is ahead of this machine's, give or take the time that the answer took. */
  clock?: { aheadMs: number; doubtMs: number };
}

/** All that can be seen of a cluster from one home. */
export interface Survey {
  /** What this user types to run Howdah. */
  command: string;
  version: string;
  homeRoot: string;
  kind: 'none' | 'local' | 'several hosts';
  /** Those that the stopped daemons of this home will need, and something else has. */
  takenPorts: { port: number; title: string; setting: string }[];
  disk: proto.DiskState;
  interpreters: Record<string, string>;
  daemons: SurveyedDaemon[];
  /** If the NameNode did not list the daemons. */
  silentMaster?: { address: string; obstacle: string | undefined; message: string };
  storage?: proto.StorageReport | undefined;
}

export async function surveyCluster(home: Home): Promise<Survey> {
  const layout = readLayout(home);
  const [takenPorts, disk, interpreters, cluster] = await Promise.all([
    portsTaken(home, layout),
    diskState(nearestExisting(home.root)),
    interpretersOn(process.env.PATH ?? ''),
    layout ? askCluster(home, layout) : { daemons: [] },
  ]);
  const kind = layout ? (layout.standing ? 'several hosts' : 'local') : 'none';
  const [command, version] = [howdahCommand(), howdahVersion()];
  return { command, version, homeRoot: home.root, kind, takenPorts, disk, interpreters, ...cluster };
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

async function portsTaken(home: Home, saved: Layout | undefined): Promise<Survey['takenPorts']> {
  // A start with automatic ports finds others.
  if (saved?.portChoice === 'auto' && !saved.standing) return [];
  const settings = siteSettings(home, saved?.properties ?? {});
  const layout = saved ?? { workers: 1, portChoice: 'fixed', ports: configuredPorts(settings), properties: {} };
  const needed = activeMembers(layout)
    .filter((member) => !findDaemon(home, member))
    .flatMap((member) => {
      const { role } = member;
      const isMaster = role === 'namenode' || role === 'jobtracker';
      const own = {
        port: rpcPortOf(member, layout, settings),
        key: isMaster ? PORT_SETTINGS[role] : 'firstHostPort',
      } as const;
      const open = (role === 'gateway' ? (['hdfs', 'web'] as const) : []).map((purpose) => ({
        port: layout.ports[purpose],
        key: PORT_SETTINGS[purpose],
      }));
      return [own, ...open].map(({ port, key }) => ({ port, title: titleOf(member), setting: SETTINGS[key].name }));
    });
  const free = await Promise.all(needed.map(({ port }) => isFree(port)));
  return needed.filter((_, index) => !free[index]);
}

async function askCluster(home: Home, layout: Layout): Promise<Pick<Survey, 'daemons' | 'silentMaster' | 'storage'>> {
  const channels = channelsOf(home);
  const caller = localCaller(home);
  const { namenode } = addressesOf(layout.ports, layout.standing);
  try {
    const listed = await clusterDaemons(home, channels);
    const [daemons, storage] = await Promise.all([
      Promise.all(listed.map((daemon) => examine(daemon, listed, channels, caller))),
      channels
        .client(NameNodeAdminService, namenode, caller)
        .call('GetReport', {}, EXAMINE_TIMEOUT_MS)
        .catch(() => undefined),
    ]);
    return { daemons, storage };
  } catch (error) {
    return {
      daemons: [],
      silentMaster: { address: namenode, obstacle: await obstacleTo(namenode), message: messageOf(error) },
    };
  } finally {
    channels.close();
  }
}

async function examine(
  daemon: ClusterDaemon,
  all: ClusterDaemon[],
  channels: Channels,
  caller: Caller,
): Promise<SurveyedDaemon> {
  const { address, host, role } = daemon;
  if (address === null) return daemon;
  const obstacle = await obstacleTo(address);
  if (obstacle) return { ...daemon, obstacle };
  // One daemon dials for its whole host.
  const dials = all.find((other) => other.host === host && other.address !== null) === daemon;
  const dial = dials ? all.flatMap((other) => (other.host === host ? [] : (other.address ?? []))) : [];
  const client = channels.client(DaemonService, address, caller);
  try {
    const request = { dial, blockDisks: role === 'datanode', interpreters: role === 'tasktracker' };
    const examination = await client.call('Examine', request, EXAMINE_TIMEOUT_MS);
    // Asked again, since this answer comes at once.
    const askedMs = Date.now();
    const { nowMs } = await client.call('Examine', {}, EXAMINE_TIMEOUT_MS);
    const doubtMs = (Date.now() - askedMs) / 2;
    return { ...daemon, examination, clock: { aheadMs: nowMs - askedMs - doubtMs, doubtMs } };
  } catch (error) {
    return daemon.health.ready ? { ...daemon, health: { ready: false, reason: messageOf(error) } } : daemon;
  }
}
