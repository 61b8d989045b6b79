import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { HowdahError } from '#base';
import { parseAuthority, splitUri } from '#client';
import { SETTINGS, type SettingKey, type Settings } from '#config';
import type { ClusterAddresses } from '#rpc';
import type { Layout, Ports } from './layout.ts';
import type { Member } from './roles.ts';

/** Below this lie the ports that well-known programs expect to find free. */
const LOWEST_AUTO_PORT = 10_240;
const MAX_PROBES = 1000;

export const PORT_SETTINGS = {
  namenode: 'namenodePort',
  jobtracker: 'jobtrackerPort',
  hdfs: 'defaultFileSystem',
  web: 'webAddress',
} as const satisfies Record<keyof Ports, SettingKey>;

export function configuredPorts(settings: Settings): Ports {
  const web = /:(\d+)\/?$/.exec(settings.get('webAddress').trim());
  if (!web) {
    const message = `${SETTINGS.webAddress.name} is "${settings.get('webAddress')}", but must be like localhost:9870.`;
    throw new HowdahError('INVALID_ARGUMENT', message);
  }
  return {
    namenode: settings.get('namenodePort'),
    jobtracker: settings.get('jobtrackerPort'),
    hdfs: namedHdfsPort(settings) ?? parseAuthority(splitUri(SETTINGS.defaultFileSystem.default).authority).port,
    web: Number(web[1]),
  };
}

/** Free ports for all that no setting fixes. Earlier ones are kept while they are free, so addresses stay valid. */
export async function automaticPorts(settings: Settings, earlier: Ports | undefined): Promise<Ports> {
  const ports = configuredPorts(settings);
  for (const purpose of Object.keys(PORT_SETTINGS) as (keyof Ports)[]) {
    const isFixed = purpose === 'hdfs' ? namedHdfsPort(settings) !== undefined : settings.isSet(PORT_SETTINGS[purpose]);
    if (isFixed) continue;
    if (earlier?.[purpose] && (await isFree(earlier[purpose]))) ports[purpose] = earlier[purpose];
    else ports[purpose] = await findFreePort(Object.values({ ...ports }).concat(Object.values({ ...earlier })));
  }
  return ports;
}

/** Between hosts there may be a firewall, so a daemon keeps its gRPC port. 0 takes a free one. */
export function rpcPortOf({ role, worker = 1 }: Member, layout: Layout, settings: Settings): number {
  if (role === 'namenode' || role === 'jobtracker') return layout.ports[role];
  if ((layout.standing?.kind ?? 'client') === 'client' || layout.portChoice === 'auto') return 0;
  const offsets = { secondarynamenode: 0, gateway: 1, datanode: 2 * worker, tasktracker: 2 * worker + 1 };
  return settings.get('firstHostPort') + offsets[role];
}

export function defaultsToLocalFiles(settings: Settings): boolean {
  return /^(local$|file:)/i.test(settings.get('defaultFileSystem').trim());
}

/** The port in `fs.defaultFS`, if the user gave one. */
export function namedHdfsPort(settings: Settings): number | undefined {
  return namedFileSystem(settings)?.port;
}

/** `fs.defaultFS` may name this machine or, as guides for several hosts have it, the masters'. */
export function refuseOtherHost(settings: Settings, { fileSystemUri, fileSystemAlias }: ClusterAddresses): void {
  const named = namedFileSystem(settings);
  const ours = [fileSystemUri, fileSystemAlias ?? fileSystemUri].map(
    (uri) => parseAuthority(splitUri(uri).authority).host,
  );
  if (!named || (named.scheme === 'hdfs' && ours.includes(named.host))) return;
  const where = fileSystemAlias ? 'this cluster' : 'a cluster on this machine';
  const message = `${SETTINGS.defaultFileSystem.name} is ${settings.get('defaultFileSystem').trim()}, which is not ${where}. Use an address like ${fileSystemAlias ?? SETTINGS.defaultFileSystem.default}.`;
  throw new HowdahError('INVALID_ARGUMENT', message);
}

function namedFileSystem(settings: Settings): { scheme: string | undefined; host: string; port: number } | undefined {
  if (!settings.isSet('defaultFileSystem') || defaultsToLocalFiles(settings)) return undefined;
  const written = settings.get('defaultFileSystem').trim();
  // Hadoop 1 took a bare host and port.
  const { scheme, authority } = splitUri(written.includes('/') ? written : `hdfs://${written}`);
  return scheme === 'hdfs' && authority === '' ? undefined : { scheme, ...parseAuthority(authority) };
}

/** The kernel hands ports of its ephemeral range to any connection, so one of those could be gone at the next start. */
async function findFreePort(taken: number[]): Promise<number> {
  const [low = 0, high = 0] = readFileSync('/proc/sys/net/ipv4/ip_local_port_range', 'utf8').split(/\s+/).map(Number);
  for (let probe = 0; probe < MAX_PROBES; probe++) {
    const port = randomInt(LOWEST_AUTO_PORT, 65_536);
    // Where the range covers nearly everything, a port inside it is better than none.
    const isSafe = port < low || port > high || probe > MAX_PROBES / 2;
    if (isSafe && !taken.includes(port) && (await isFree(port))) return port;
  }
  throw new HowdahError('BAD_STATE', `None of ${MAX_PROBES} ports tried on 127.0.0.1 was free. Is loopback up?`);
}

export function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().once('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}
