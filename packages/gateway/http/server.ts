import { createServer } from 'node:http';
import type { Admission } from '../admission.ts';
import type { GatewayContext, Listener } from '../context.ts';
import { listen } from '../listen.ts';

export async function serveHttp(context: GatewayContext, _admission: Admission): Promise<Listener> {
  const server = createServer((_request, response) => response.writeHead(404).end());
  await listen(server, context.ports.web);
  return { close: () => server.close().closeAllConnections() };
}
