import { once } from 'node:events';
import { createServer, type ListenOptions, type Server } from 'node:net';
import { errnoOf, HowdahError, messageOf } from '#base';
import { bracketed, LOOPBACK } from '#rpc';
import type { GatewayContext } from './context.ts';
import { screenConnections } from './screen.ts';

const BACKLOG = 1024;

/**
 * Makes a server, whose handlers are attached, listen on loopback. The masters' gateway in a cluster of several hosts
 * also listens where they do, and there the server is handed only TLS connections and those of listed networks.
 */
export async function listen(server: Server, port: number, context: GatewayContext): Promise<void> {
  const network = context.authority.speaksForCluster ? context.network : undefined;
  if (!network) return bind(server, { host: LOOPBACK, port });
  screenConnections(server, network.certificate, context.settings);
  // Accounts are told by their IPv4 sockets, so loopback must not be served from an IPv6 one.
  const host = ['0.0.0.0', '::'].includes(network.bindHost) ? '0.0.0.0' : LOOPBACK;
  await bind(server, { host, port });
  if (network.bindHost === host) return;
  const outer = createServer({ noDelay: true }, (socket) => server.emit('connection', socket));
  outer.maxConnections = server.maxConnections;
  server.once('close', () => outer.close());
  await bind(outer, { host: network.bindHost, port, ipv6Only: true });
}

async function bind(server: Server, options: ListenOptions & { host: string }): Promise<void> {
  try {
    await once(server.listen({ ...options, backlog: BACKLOG }), 'listening');
  } catch (cause) {
    const reason = errnoOf(cause) === 'EADDRINUSE' ? 'another program is using that port' : messageOf(cause);
    throw new HowdahError('BAD_STATE', `Cannot listen on ${bracketed(options.host)}:${options.port}: ${reason}.`, {
      cause,
    });
  }
}
