import { isAscii } from 'node:buffer';
import type { IncomingMessage, Server } from 'node:http';
import type { Socket } from 'node:net';

const NEWLINE = 0x0a;

/**
 * Java's WebHDFS client leaves letters such as é unescaped in a URL, and Node's parser refuses those with no way round.
 * So we stand between each socket and its parser, and escape them.
 */
export function acceptRawUrls(server: Server): void {
  const latest = new WeakMap<Socket, IncomingMessage>();
  const remember = (request: IncomingMessage): void => void latest.set(request.socket, request);
  server.on('request', remember).on('checkContinue', remember);
  server.on('connection', (socket: Socket) => {
    const parse = socket.listeners('data').at(-1) as (chunk: Buffer) => void;
    const isInBody = (): boolean => latest.get(socket)?.complete === false;
    socket.off('data', parse).on('data', (chunk: Buffer) => parse(isInBody() ? chunk : escapeFirstLine(chunk)));
  });
}

/** A newline comes before any body, so this cannot reach into one. */
function escapeFirstLine(chunk: Buffer): Buffer {
  const end = chunk.indexOf(NEWLINE);
  const line = end === -1 ? chunk : chunk.subarray(0, end);
  if (isAscii(line)) return chunk;
  const escaped = line.toString('latin1').replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`);
  return Buffer.concat([Buffer.from(escaped), chunk.subarray(line.length)]);
}
