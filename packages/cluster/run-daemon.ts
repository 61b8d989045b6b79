import { hostname } from 'node:os';
import { destination, pino } from 'pino';
import { deferred, HowdahError, identifyProcess, messageOf, machineSlots } from '#base';
import { SETTINGS, Settings } from '#config';
import type { GatewayContext } from '#gateway';
import type { RunningDaemon } from '#rpc';
import { logPathOf, RotatingLog } from './daemon-log.ts';
import { findDaemon, publishRecord, withdrawRecord, type DaemonRecord } from './daemon-records.ts';
import { daemonStatuses } from './health.ts';
import type { Home } from './home.ts';
import { readIdentity } from './identity.ts';
import { activeMembers, addressesOf, type Layout } from './layout.ts';
import { masterGuard } from './master-guard.ts';
import { hostOf, idOf, titleOf, type Member, type Role } from './roles.ts';
import { siteSettings } from './site-settings.ts';
import { claimStorage, noteStorage, storageOf } from './storage-directories.ts';

type StartDaemon = (context: GatewayContext) => Promise<RunningDaemon>;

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
export async function runDaemon(home: Home, layout: Layout, member: Member, logTo: 'file' | 'stderr'): Promise<void> {
  const twin = findDaemon(home, member);
  if (twin) throw new HowdahError('BAD_STATE', `The ${titleOf(member)} is already running, as process ${twin.pid}.`);
  const settings = daemonSettings(home, layout);
  const storage = storageOf(home, settings, member);
  const { dataDir, disks } = storage;
  const [start] = await Promise.all([LOADERS[member.role](), claimStorage(home, member, storage)]);
  const record: DaemonRecord = { ...member, ...identifyProcess(process.pid)!, dataDir };
  await publishRecord(home, record);

  const log = pino(
    { level: settings.get('logLevel'), base: { daemon: idOf(member) }, timestamp: pino.stdTimeFunctions.isoTime },
    logTo === 'file' ? new RotatingLog(logPathOf(home, member)) : destination({ dest: 2, sync: true }),
  );
  const crash = (error: unknown): never => {
    log.fatal({ err: error }, 'crashed');
    // A start that is still watching shows this.
    if (logTo === 'file') process.stderr.write(`${messageOf(error)}\n`);
    process.exit(1);
  };
  process.on('uncaughtException', crash);

  const addresses = addressesOf(layout.ports);
  const daemon = await start({
    ...readIdentity(home),
    dataDir,
    host: hostOf(member),
    port: member.role === 'namenode' || member.role === 'jobtracker' ? layout.ports[member.role] : 0,
    ports: { ...layout.ports, webAliases: layout.portChoice === 'fixed' ? HADOOP_WEB_PORTS : [] },
    hostNames: ['localhost', hostname().toLowerCase()],
    listDaemons: () => daemonStatuses(home),
    addresses,
    dialGuard: masterGuard(home, addresses),
    settings: disks.length > 0 ? settings.with({ [SETTINGS.dataDirectories.name]: disks.join(',') }) : settings,
    log,
    crash,
  }).catch((error: unknown) => {
    if (logTo === 'file') log.fatal({ err: error }, 'did not start');
    throw error;
  });
  const stopSignal = deferred<NodeJS.Signals>();
  for (const signal of ['SIGTERM', 'SIGINT'] as const) process.once(signal, stopSignal.resolve);
  await noteStorage(home, member, storage);
  await publishRecord(home, { ...record, address: daemon.address });
  log.info({ pid: process.pid, address: daemon.address, dataDir }, 'started');

  log.info({ signal: await stopSignal.promise }, 'stopping');
  await daemon.stop();
  await withdrawRecord(home, member);
  log.info('stopped');
}

function daemonSettings(home: Home, layout: Layout): Settings {
  const trackers = activeMembers(layout).filter(({ role }) => role === 'tasktracker');
  const suitedToThisMachine = {
    // The workers of a local cluster share its cores and memory.
    'howdah.tasktracker.slots': String(Math.ceil(machineSlots() / Math.max(1, trackers.length))),
    'howdah.tasktracker.task.path': home.hadoop('bin'),
  };
  return new Settings(suitedToThisMachine, siteSettings(home, layout.properties).toProperties());
}
