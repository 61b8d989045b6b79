import { destination, pino } from 'pino';
import { deferred, HowdahError, identifyProcess, messageOf, machineSlots } from '#base';
import { SETTINGS, Settings } from '#config';
import type { GatewayContext } from '#gateway';
import type { Channels, Logger, RunningDaemon } from '#rpc';
import { clusterDaemons } from './cluster-daemons.ts';
import { divertConsole, logPathOf, RotatingLog } from './daemon-log.ts';
import { findDaemon, publishRecord, withdrawRecord, type DaemonRecord } from './daemon-records.ts';
import type { Home } from './home.ts';
import { joinedUser, readIdentity } from './identity.ts';
import { activeMembers, addressesOf, placed, readLayout, type Layout } from './layout.ts';
import { Enrolment } from './network/enrolment.ts';
import { gatewayNames } from './network/registrar.ts';
import { rpcPortOf } from './ports.ts';
import { channelsOf, dialingOf } from './reach.ts';
import { hostOf, idOf, titleOf, type Member, type Role } from './roles.ts';
import { settingsOf } from './site-settings.ts';
import { claimStorage, noteStorage, storageOf, type Storage } from './storage-directories.ts';
import { publishCommands } from './task-commands.ts';

type StartDaemon = (context: GatewayContext) => Promise<RunningDaemon>;
type LogTarget = 'file' | 'stderr';

/** Hadoop 2's file browser, YARN's job pages and Hadoop 1's. */
const HADOOP_WEB_PORTS = [50_070, 8088, 50_030];

/** Each process loads only the daemon that it is. */
const LOADERS: Record<Role, () => Promise<StartDaemon>> = {
  namenode: async () => (await import('#namenode')).startNameNode,
  secondarynamenode: async () => (await import('#namenode')).startSecondaryNameNode,
  datanode: async () => (await import('#datanode')).startDataNode,
  jobtracker: async () => (await import('#jobtracker')).startJobTracker,
  tasktracker: async () => (await import('#tasktracker')).startTaskTracker,
  gateway: async () => (await import('#gateway')).startGateway,
};

/** Makes this process one daemon, until it is told to stop. */
export async function runDaemon(home: Home, layout: Layout, post: Member, logTo: LogTarget): Promise<void> {
  const member = placed(layout, post);
  const twin = findDaemon(home, member);
  if (twin) throw new HowdahError('BAD_STATE', `The ${titleOf(member)} is already running, as process ${twin.pid}.`);
  const settings = settingsOf(home, layout);
  const storage = storageOf(home, settings, member);
  const { dataDir } = storage;
  const [start] = await Promise.all([LOADERS[member.role](), claimStorage(home, member, storage)]);
  const record: DaemonRecord = { ...member, ...identifyProcess(process.pid)!, dataDir };
  await publishRecord(home, record);

  const log = openLog(home, member, settings, logTo);
  divertConsole(log);
  const crash = (error: unknown): never => {
    log.fatal({ err: error }, 'crashed');
    // A start that is still watching shows this.
    if (logTo === 'file') process.stderr.write(`${messageOf(error)}\n`);
    process.exit(1);
  };
  process.on('uncaughtException', crash);
  const failToStart = (error: unknown): never => {
    if (logTo === 'file') log.fatal({ err: error }, 'did not start');
    throw error;
  };

  const { clusterId, authority } = readIdentity(home);
  const enrolment = authority.roll && new Enrolment({ home, layout, member, authority, settings, log, crash });
  const network = await enrolment
    ?.enter((waiting) => {
      log.info(waiting);
      return publishRecord(home, { ...record, waiting });
    })
    .catch(failToStart);
  // Enrolling has brought the masters' ports and settings up to date.
  const placement = placementOf(home, (enrolment && readLayout(home)) ?? layout, member, storage);
  const daemon = await start({ ...placement, clusterId, authority, network, log, crash }).catch(failToStart);
  const stopSignal = deferred<NodeJS.Signals>();
  for (const signal of ['SIGTERM', 'SIGINT'] as const) process.once(signal, stopSignal.resolve);
  enrolment?.announce(daemon.address);
  // A local cluster stops as a whole, so there is nobody to leave the work to.
  const drainMs = enrolment && daemon.drain ? placement.settings.get('drainTimeoutMs') : undefined;
  await noteStorage(home, member, storage);
  await publishRecord(home, { ...record, address: daemon.address, drainMs });
  log.info({ pid: process.pid, address: daemon.address, dataDir }, 'started');

  log.info({ signal: await stopSignal.promise }, 'stopping');
  if (drainMs) await daemon.drain?.(AbortSignal.timeout(drainMs));
  await enrolment?.leave();
  await daemon.stop();
  await withdrawRecord(home, member);
  log.info('stopped');
}

function openLog(home: Home, member: Member, settings: Settings, logTo: LogTarget): Logger {
  return pino(
    { level: settings.get('logLevel'), base: { daemon: idOf(member) }, timestamp: pino.stdTimeFunctions.isoTime },
    logTo === 'file' ? new RotatingLog(logPathOf(home, member)) : destination({ dest: 2, sync: true }),
  );
}

/** The part of a daemon's context that follows from the layout. */
function placementOf(
  home: Home,
  layout: Layout,
  member: Member,
  storage: Storage,
): Omit<GatewayContext, 'clusterId' | 'authority' | 'log' | 'crash'> {
  const settings = daemonSettings(home, layout, member, storage);
  let channels: Channels | undefined;
  return {
    dataDir: storage.dataDir,
    host: hostOf(member),
    port: rpcPortOf(member, layout, settings),
    ports: { ...layout.ports, webAliases: layout.portChoice === 'fixed' ? HADOOP_WEB_PORTS : [] },
    hostNames: gatewayNames(layout, settings),
    listDaemons: () => clusterDaemons(home, (channels ??= channelsOf(home))),
    joinedUser: () => joinedUser(home),
    addresses: addressesOf(layout.ports, layout.standing),
    dialing: dialingOf(home, layout),
    settings,
  };
}

function daemonSettings(home: Home, layout: Layout, member: Member, { dataDir, disks }: Storage): Settings {
  const chosen = settingsOf(home, layout);
  const isolates = member.role === 'tasktracker' && chosen.get('taskAccounts') !== '';
  const trackers = activeMembers(layout).filter(({ role }) => role === 'tasktracker');
  const suitedToThisMachine = {
    // The workers of a home share its machine's cores and memory.
    'howdah.tasktracker.slots': String(Math.ceil(machineSlots() / Math.max(1, trackers.length))),
    'howdah.tasktracker.task.path': isolates ? publishCommands(home, dataDir) : home.hadoop('bin'),
  };
  const rack = member.worker && layout.standing?.rack;
  return new Settings(suitedToThisMachine, chosen.toProperties(), {
    ...(disks.length > 0 && { [SETTINGS.dataDirectories.name]: disks.join(',') }),
    ...(rack && { [SETTINGS.racks.name]: `${rack}=${hostOf(member)}` }),
  });
}
