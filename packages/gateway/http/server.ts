import { createServer, type IncomingMessage, type RequestListener, type Server, type ServerResponse } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { KIB, messageOf } from '#base';
import type { Admission } from '../admission.ts';
import type { GatewayContext, Listener } from '../context.ts';
import { listen } from '../listen.ts';
import { httpApp } from './app.ts';
import { PROTECTIVE_HEADERS } from './guards.ts';
import { acceptRawUrls } from './raw-urls.ts';

export const HTTP_LIMITS = {
  connections: 4096,
  /** Counts the URL, which may hold a long path and an attribute's value. */
  headerBytes: 64 * KIB,
  headersMs: 30_000,
  /** How long a client may send nothing of a body, or take nothing of an answer. */
  stallMs: 10 * 60_000,
  /** Longer than clients keep an unused connection, so that they close it and never send into one that we close. */
  keepAliveMs: 75_000,
};

export async function serveHttp(context: GatewayContext, admission: Admission): Promise<Listener> {
  const respond = getRequestListener(httpApp(context, admission).fetch);
  const servers: Server[] = [];
  const serve = async (port: number): Promise<void> => {
    const server = boundedServer((request, response) => void respond(request, response));
    await listen(server, port, context);
    servers.push(server);
  };
  await serve(context.ports.web);
  for (const port of context.ports.webAliases) {
    await serve(port).catch((error: unknown) => context.log.warn(messageOf(error)));
  }
  return { close: () => servers.forEach((server) => server.close().closeAllConnections()) };
}

/** A request may last for hours, as long as it moves. */
export function boundedServer(respond: RequestListener, limits = HTTP_LIMITS): Server {
  const options = {
    maxHeaderSize: limits.headerBytes,
    headersTimeout: limits.headersMs,
    connectionsCheckingInterval: limits.headersMs / 2,
    keepAliveTimeout: limits.keepAliveMs,
    requestTimeout: 0,
  };
  const serve: RequestListener = (request, response) => {
    response.setHeaders(PROTECTIVE_HEADERS);
    response.on('timeout', () => isWaitingForClient(request, response) && response.destroy());
    respond(request, response);
  };
  // A route that wants the body asks for it, so that none is sent in vain to a redirect or a refusal.
  const server = createServer(options, serve).on('checkContinue', serve);
  acceptRawUrls(server);
  server.maxConnections = limits.connections;
  return server.setTimeout(limits.stallMs);
}

/** Otherwise the silence is ours, as while a large file is checksummed. */
function isWaitingForClient(request: IncomingMessage, response: ServerResponse): boolean {
  return !request.complete || response.writableLength > 0;
}
