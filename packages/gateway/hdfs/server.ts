import { createServer, type Socket } from 'node:net';
import { HowdahError, messageOf, MIB } from '#base';
import type { Admission } from '../admission.ts';
import type { GatewayContext, Listener } from '../context.ts';
import { listen } from '../listen.ts';
import type { Sessions } from '../sessions.ts';
import { serveCalls } from './ipc.ts';
import { malformed } from './messages.ts';
import { OpenBlocks } from './open-blocks.ts';
import type { HdfsService } from './service.ts';
import { Tickets } from './tickets.ts';
import { DATA_TRANSFER_VERSION, serveTransfers } from './transfer/operations.ts';
import { Wire } from './wire.ts';

const MAX_CONNECTIONS = 4096;
/** How long a new connection may stay silent. */
const GREETING_TIMEOUT_MS = 60_000;

const NOT_HTTP = `HTTP/1.1 404 Not Found\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\nThis port is for hdfs:// clients.`;

/** To a stock client this one port is the NameNode and every DataNode. The first bytes tell which it wants. */
export async function serveHdfs(context: GatewayContext, admission: Admission, sessions: Sessions): Promise<Listener> {
  const { authority, log, ports } = context;
  const service: HdfsService = {
    context,
    admission,
    sessions,
    tickets: new Tickets(authority),
    openBlocks: new OpenBlocks(),
  };
  const sockets = new Set<Socket>();
  // Some clients close their half after their last packet, and then wait for its acknowledgement.
  const options = { allowHalfOpen: true, noDelay: true, keepAlive: true, highWaterMark: MIB };
  const server = createServer(options, (socket) => {
    sockets.add(socket.once('close', () => sockets.delete(socket)));
    const wire = new Wire(socket);
    const client = `${socket.remoteAddress}:${socket.remotePort}`;
    serve(wire, service)
      .catch((error: unknown) => {
        if (error instanceof HowdahError) log.debug({ client }, messageOf(error));
        else log.error({ client, err: error }, 'a connection failed unexpectedly');
      })
      .finally(() => wire.close());
  });
  server.maxConnections = MAX_CONNECTIONS;
  await listen(server, ports.hdfs, context);
  return {
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

async function serve(wire: Wire, service: HdfsService): Promise<void> {
  if (!(await wire.hasMore(GREETING_TIMEOUT_MS))) return;
  const opening = await wire.read(2);
  if (opening.readUInt16BE() === DATA_TRANSFER_VERSION) return serveTransfers(wire, service);
  const word = `${opening.toString('latin1')}${(await wire.read(2)).toString('latin1')}`;
  if (word === 'hrpc') return serveCalls(wire, service);
  if (word !== 'GET ') throw malformed('it is neither Hadoop IPC nor a data transfer');
  wire.write(Buffer.from(`${NOT_HTTP} The web pages are on port ${service.context.ports.web}.\n`));
}
