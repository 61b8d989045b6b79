import { BlockList, isIPv6, type Server, type Socket } from 'node:net';
import { createServer } from 'node:tls';
import { SETTINGS, type Settings } from '#config';
import { isLoopback, type LiveCertificate } from '#rpc';

/** How long a new connection may stay silent, and a handshake may take. */
const GREETING_TIMEOUT_MS = 30_000;
const TLS_HANDSHAKE_RECORD = 0x16;

const USE_TLS = `HTTP/1.1 400 Bad Request\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\nUse https:// here. Plain access is only for the networks in ${SETTINGS.plainNetworks.name}.\n`;

/** Stands between a server and its connections. It unwraps TLS, and lets plain ones through only from where it may. */
export function screenConnections(server: Server, certificate: LiveCertificate, settings: Settings): void {
  const handlers = server.listeners('connection');
  const serve = (socket: Socket): void => handlers.forEach((handler) => handler.call(server, socket));
  const secure = createServer({ handshakeTimeout: GREETING_TIMEOUT_MS }, serve);
  secure.on('tlsClientError', (_, socket) => socket.destroy());
  certificate.presentOn(secure);
  const listed = new BlockList();
  for (const { address, prefix, family } of settings.get('plainNetworks')) listed.addSubnet(address, prefix, family);

  server.removeAllListeners('connection').on('connection', (socket: Socket) => {
    const { remoteAddress = '' } = socket;
    const mayBePlain =
      isLoopback(remoteAddress) || listed.check(remoteAddress, isIPv6(remoteAddress) ? 'ipv6' : 'ipv4');
    const drop = (): void => void socket.destroy();
    const silence = setTimeout(drop, GREETING_TIMEOUT_MS);
    socket.on('error', drop).once('close', () => clearTimeout(silence));
    socket.once('readable', () => {
      const opening = socket.read() as Buffer | null;
      if (opening === null) return drop();
      const isTls = opening[0] === TLS_HANDSHAKE_RECORD;
      if (!isTls && !mayBePlain) return void socket.end(USE_TLS).resume();
      clearTimeout(silence);
      socket.unshift(opening);
      // Node has yet to notice that nobody waits for `readable` any more.
      setImmediate(() => socket.destroyed || (isTls ? secure.emit('connection', socket) : serve(socket)));
    });
  });
}
