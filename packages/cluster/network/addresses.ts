import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { HowdahError } from '#base';
import { checkHostName, SETTINGS, type Settings } from '#config';
import { isLoopback, LOOPBACK } from '#rpc';
import type { Standing } from '../layout.ts';

const WILDCARDS = ['0.0.0.0', '::'];

/** What `init`, `join` and `restore` may be told about this host. What is left out stays as it was. */
export type HostFacts = Partial<Pick<Standing, 'name' | 'rack' | 'address'>>;

export function settleFacts(given: HostFacts, earlier: Standing | undefined): HostFacts & { name: string } {
  const { name = earlier?.name ?? hostname(), rack = earlier?.rack, address = earlier?.address } = given;
  checkHostName(name);
  if (rack !== undefined && !/^(\/[\w.-]{1,63}){1,4}$/.test(rack)) {
    throw new HowdahError('INVALID_ARGUMENT', `${JSON.stringify(rack)} cannot name a rack. Use a name like /east.`);
  }
  return { name, rack, address: address === undefined ? undefined : parseHost(address) };
}

/** `HOST`, `HOST:PORT` or `[IPV6]:PORT`. */
export function parseMasterAddress(text: string): { host: string; port: number | undefined } {
  const [, host = text, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(text) ?? [];
  if (port !== undefined && SETTINGS.namenodePort.type.parse(port) === undefined) {
    throw new HowdahError('INVALID_ARGUMENT', `${port} is not a port.`);
  }
  return { host: parseHost(host), port: port === undefined ? undefined : Number(port) };
}

function parseHost(text: string): string {
  const [host, ...more] = SETTINGS.gatewayNames.type.parse(text.replace(/^\[(.*)\]$/, '$1')) ?? [];
  if (host !== undefined && more.length === 0 && !WILDCARDS.includes(host)) return host;
  throw new HowdahError('INVALID_ARGUMENT', `${JSON.stringify(text)} is not the name or the IP address of a host.`);
}

/** With several networks, a guess could open the cluster to the wrong one. */
export function soleAddress(): string {
  const addresses = Object.values(networkInterfaces())
    .flatMap((entries) => entries ?? [])
    .filter(({ internal, family }) => !internal && family === 'IPv4')
    .map(({ address }) => address);
  if (addresses.length === 1) return addresses[0]!;
  const message = `Say with --address by what name or address other hosts reach this one. It has: ${addresses.join(', ') || 'only localhost'}.`;
  throw new HowdahError('INVALID_ARGUMENT', message);
}

/** This machine's address on its way to another. Nothing is sent. */
export async function addressTowards(host: string): Promise<string> {
  const { address, family } = await lookup(host === 'localhost' ? LOOPBACK : host);
  const socket = createSocket(family === 6 ? 'udp6' : 'udp4');
  try {
    socket.connect(1, address);
    await once(socket, 'connect');
    return socket.address().address;
  } finally {
    socket.close();
  }
}

export function bindHostFor(advertised: string, settings: Settings): string {
  const configured = settings.get('bindAddress');
  if (configured !== '') return configured;
  if (isLoopback(advertised)) return advertised === 'localhost' ? LOOPBACK : advertised;
  return isIPv6(advertised) ? '::' : '0.0.0.0';
}

/** How the masters' own host reaches them. The advertised address may lead there only from outside. */
export function mastersFromWithin(advertised: string, settings: Settings): string {
  const bound = bindHostFor(advertised, settings);
  return WILDCARDS.includes(bound) ? LOOPBACK : bound;
}
