import { readFileSync } from 'node:fs';
import { HowdahError, messageOf } from '#base';
import { parseAuthority, splitUri, type Connection, type TaskConnection } from '#client';
import { mergeProperties, SETTINGS, Settings, type Properties } from '#config';
import { Channels, type ClusterAddresses } from '#rpc';
import { findDaemon, runningDaemons } from './daemon-records.ts';
import { howdahCommand } from './hints.ts';
import { Home } from './home.ts';
import { readCredential } from './identity.ts';
import { addressesOf, isJoined, readLayout } from './layout.ts';
import { namedHdfsPort, refuseOtherHost } from './ports.ts';
import { dialingOf } from './reach.ts';
import { ROLES, type Role } from './roles.ts';
import { settingsOf } from './site-settings.ts';

export interface ConnectOptions {
  /** By default `HOWDAH_HOME`, or else ~/.howdah. */
  home?: string;
  /** They override the cluster's settings. */
  properties?: Properties;
}

/** Finds the running cluster. Inside a task, the connection is that attempt's. */
export async function connect(options: ConnectOptions = {}): Promise<Connection> {
  const settings = clientSettings(options);
  const task = readTaskConnection();
  const route = task
    ? {
        addresses: task.addresses,
        caller: task.caller,
        user: task.user,
        host: task.host,
        channels: new Channels(task.dialing),
      }
    : routeThroughHome(new Home(options.home));
  refuseOtherCluster(settings, route.addresses);
  return { ...route, settings, onWait: explainOnce() };
}

/** The settings that a client goes by, which need no running cluster. */
export function clientSettings({ home: root, properties = {} }: ConnectOptions = {}): Settings {
  const task = readTaskConnection();
  if (task) return new Settings(task.properties, properties);
  const home = new Home(root);
  return settingsOf(home, readLayout(home), properties);
}

/** Every property under its current name, with the defaults and with the addresses that the cluster really has. */
export function effectiveProperties(options: ConnectOptions = {}): Properties {
  const defaults = Object.values(SETTINGS).flatMap((setting) =>
    setting.default ? [{ [setting.name]: setting.default }] : [],
  );
  const ports = readLayout(new Home(options.home))?.ports;
  const chosen = ports && {
    [SETTINGS.namenodePort.name]: String(ports.namenode),
    [SETTINGS.jobtrackerPort.name]: String(ports.jobtracker),
    [SETTINGS.defaultFileSystem.name]: addressesOf(ports).fileSystemUri,
    [SETTINGS.webAddress.name]: `localhost:${ports.web}`,
  };
  return mergeProperties(...defaults, chosen ?? {}, clientSettings(options).toProperties());
}

function readTaskConnection(): TaskConnection | undefined {
  const path = process.env.HOWDAH_TASK_CONNECTION;
  if (!path) return undefined;
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as TaskConnection;
  } catch (error) {
    // Falling back on the home would give a finished attempt the powers of the owner.
    const reason = error instanceof SyntaxError ? 'it is not JSON' : messageOf(error);
    throw new HowdahError('UNAUTHENTICATED', `Cannot read ${path}, so this task has probably ended (${reason}).`);
  }
}

function routeThroughHome(home: Home): Omit<Connection, 'settings'> {
  const layout = readLayout(home);
  const isElsewhere = isJoined(layout);
  if (!layout || !(isElsewhere || findDaemon(home, { role: 'namenode' }))) throw notRunning(home, 'namenode');
  const { user, credential } = readCredential(home);
  const addresses = addressesOf(layout.ports, layout.standing);
  let hadJobTracker = isElsewhere || findDaemon(home, { role: 'jobtracker' }) !== undefined;
  const channels = new Channels(dialingOf(home, layout), (address) => {
    // Files work without the JobTracker, and one that was never there is not worth waiting for.
    if (
      address === addresses.jobtracker &&
      !(hadJobTracker ||= findDaemon(home, { role: 'jobtracker' }) !== undefined)
    ) {
      throw notRunning(home, 'jobtracker');
    }
  });
  return {
    addresses,
    caller: { credential },
    user,
    channels,
    host: layout.workers > 0 ? layout.standing?.name : undefined,
  };
}

function notRunning(home: Home, role: Role): HowdahError {
  const what = runningDaemons(home).length === 0 ? 'The cluster' : `The ${ROLES[role].name} of the cluster`;
  return new HowdahError('BAD_STATE', `${what} in ${home.root} is not running; run ${howdahCommand()} start`);
}

function refuseOtherCluster(settings: Settings, addresses: ClusterAddresses): void {
  refuseOtherHost(settings, addresses);
  const { fileSystemUri } = addresses;
  const port = namedHdfsPort(settings);
  if (port === undefined || port === parseAuthority(splitUri(fileSystemUri).authority).port) return;
  const message = `${SETTINGS.defaultFileSystem.name} is ${settings.get('defaultFileSystem')}, but this cluster is ${fileSystemUri}. Correct the address or, if you have just changed it in core-site.xml, restart the cluster.`;
  throw new HowdahError('INVALID_ARGUMENT', message);
}

function explainOnce(): (reason: string) => void {
  const explained = new Set<string>();
  return (reason) => {
    if (!explained.has(reason)) process.stderr.write(`Waiting: ${reason}\n`);
    explained.add(reason);
  };
}
