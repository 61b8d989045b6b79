import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { HowdahError } from '#base';
import { mergeProperties, SETTINGS, type Properties, type Settings } from '#config';
import { isLoopback } from '#rpc';
import { findDaemon, runningDaemons } from './daemon-records.ts';
import { layOutHadoopHome } from './hadoop-home.ts';
import { howdahCommand } from './hints.ts';
import type { Home } from './home.ts';
import { ensureIdentity } from './identity.ts';
import {
  activeMembers,
  addressesOf,
  isJoined,
  readLayout,
  saveLayout,
  type Layout,
  type PortChoice,
  type Standing,
} from './layout.ts';
import { mastersFromWithin } from './network/addresses.ts';
import { automaticPorts, configuredPorts, refuseOtherHost } from './ports.ts';
import { hostOf, MAX_WORKERS, ROLE_NAMES, titleOf } from './roles.ts';
import { siteSettings } from './site-settings.ts';
import { configuredDirectories, directoriesInUse } from './storage-directories.ts';

/** What is left out stays as it was at the last start. */
export interface ClusterRequest {
  workers?: number;
  ports?: PortChoice;
  /** An empty value forgets a property that an earlier start was given. */
  properties?: Properties;
}

/** Settles and records all that daemons must agree on before any of them runs. The caller holds the home's lock. */
export async function prepareCluster(
  home: Home,
  request: ClusterRequest & { standing?: Standing },
  say: (line: string) => void,
): Promise<Layout> {
  const earlier = readLayout(home);
  const workers = request.workers ?? earlier?.workers ?? 1;
  let standing = request.standing ?? earlier?.standing;
  checkWorkerCount(workers, standing);
  checkDroppedWorkers(home, workers, earlier ?? { workers: 0 });
  if (isJoined({ standing }) && workers !== earlier?.workers) {
    throw new HowdahError('INVALID_ARGUMENT', 'A host keeps the --workers that it joined with.');
  }
  const merged = mergeProperties(earlier?.properties ?? {}, request.properties ?? {});
  const properties = Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== ''));
  const settings = siteSettings(home, properties);
  for (const warning of directoryWarnings(settings)) say(warning);
  if (!standing) refuseExposure(settings);

  const portChoice = request.ports ?? earlier?.portChoice ?? 'fixed';
  const isRunning = runningDaemons(home).length > 0;
  if (standing?.kind === 'master' && !isRunning) {
    standing = { ...standing, master: mastersFromWithin(standing.address!, settings) };
  }
  const mastersPorts = earlier && isJoined({ standing }) ? earlier.ports : undefined;
  let ports = mastersPorts ?? configuredPorts(settings);
  refuseOtherHost(settings, addressesOf(ports, standing));
  if (earlier && isRunning) {
    const movesPorts =
      portChoice === 'fixed' ? !isDeepStrictEqual(ports, earlier.ports) : earlier.portChoice === 'fixed';
    if (movesPorts || !isDeepStrictEqual(properties, earlier.properties)) {
      say(`Running daemons keep their ports and settings until you run ${howdahCommand()} stop and start again.`);
    }
    ports = earlier.ports;
  } else if (portChoice === 'auto') {
    ports = await automaticPorts(settings, earlier?.portChoice === 'auto' ? earlier.ports : undefined);
    if (mastersPorts) ports = { ...mastersPorts, hdfs: ports.hdfs, web: ports.web };
  }

  const layout: Layout = { workers, retired: earlier?.retired, portChoice, ports, properties, standing };
  await Promise.all([isJoined(layout) || ensureIdentity(home), layOutHadoopHome(home), saveLayout(home, layout)]);
  return layout;
}

export function checkWorkerCount(wanted: number, standing: Standing | undefined): void {
  const [fewest, most] = [standing ? 0 : 1, isJoined({ standing }) ? 1 : MAX_WORKERS];
  if (Number.isInteger(wanted) && wanted >= fewest && wanted <= most) return;
  throw new HowdahError('INVALID_ARGUMENT', `The number of workers must be a whole number from ${fewest} to ${most}.`);
}

/** A local cluster has no TLS, and takes callers' accounts on trust. */
function refuseExposure(settings: Settings): void {
  const bound = settings.get('bindAddress');
  const isBoundWider = bound !== '' && !isLoopback(bound);
  if (!isBoundWider && settings.get('plainNetworks').length === 0) return;
  const { name } = isBoundWider ? SETTINGS.bindAddress : SETTINGS.plainNetworks;
  const message = `${name} is set, but a local cluster listens only on loopback, as it has no TLS. To open it to other hosts, run ${howdahCommand()} init.`;
  throw new HowdahError('BAD_STATE', message);
}

function checkDroppedWorkers(home: Home, wanted: number, earlier: Pick<Layout, 'workers' | 'retired'>): void {
  for (const member of activeMembers(earlier).filter(({ worker = 0 }) => worker > wanted)) {
    const [directory] = directoriesInUse(home, member);
    if (member.role === 'datanode' && directory !== undefined) {
      const message = `This cluster has ${earlier.workers} workers, and with ${wanted} some files could be unreadable: the ${titleOf(member)} keeps blocks in ${directory}. Start it without --workers, and run ${howdahCommand()} admin retire ${hostOf(member)} first.`;
      throw new HowdahError('BAD_STATE', message);
    }
    if (findDaemon(home, member)) {
      throw new HowdahError('BAD_STATE', `The ${titleOf(member)} is running. Stop the cluster before you shrink it.`);
    }
  }
}

function directoryWarnings(settings: Settings): Set<string> {
  const placements = ROLE_NAMES.map((role) => configuredDirectories(settings, role));
  const used = [
    ...placements.flatMap(({ directories }) => directories.slice(0, 1)),
    ...settings.get('dataDirectories'),
  ];
  return new Set([
    ...placements
      .filter(({ directories }) => directories.length > 1)
      .map(({ name, directories }) => `${name} lists several directories, but only ${directories[0]} is used.`),
    ...used
      .filter((directory) => existsSync(join(directory, 'current', 'VERSION')))
      .map((directory) => `${directory} holds data of Apache Hadoop, which Howdah neither reads nor changes.`),
  ]);
}
