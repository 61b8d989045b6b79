import { subscribe } from 'node:diagnostics_channel';
import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { metricBy, Tally, type proto } from '#rpc';
import type { GatewayPorts } from './context.ts';

/** Counts what passes through this process's listeners, by Node's own events, so that no protocol has to. */
export function watchTraffic(ports: GatewayPorts): () => proto.Metric[] {
  const protocols = new Map([
    [ports.hdfs, 'hdfs'],
    ...[ports.web, ...ports.webAliases].map((port) => [port, 'http'] as const),
  ]);
  const open = new Map<Socket, string>();
  const [received, sent] = [new Tally('hdfs', 'http'), new Tally('hdfs', 'http')];
  const responses = new Tally('200', '401', '500');

  subscribe('net.server.socket', (message) => {
    const { socket } = message as { socket: Socket };
    const protocol = protocols.get(socket.localPort ?? 0);
    if (protocol === undefined || socket.destroyed) return;
    open.set(socket, protocol);
    socket.once('close', () => {
      open.delete(socket);
      received.add(protocol, socket.bytesRead);
      sent.add(protocol, socket.bytesWritten);
    });
  });
  subscribe('http.server.response.finish', (message) =>
    responses.add(String((message as { response: ServerResponse }).response.statusCode)),
  );

  const withOpen = (closed: Tally, measure: (socket: Socket) => number): Tally => {
    const total = new Tally();
    for (const [protocol, amount] of closed) total.add(protocol, amount);
    for (const [socket, protocol] of open) total.add(protocol, measure(socket));
    return total;
  };
  return () => [
    metricBy(
      'protocol',
      'howdah_gateway_connections',
      'Open connections.',
      withOpen(new Tally('hdfs', 'http'), () => 1),
    ),
    metricBy(
      'protocol',
      'howdah_gateway_received_bytes_total',
      'Bytes from clients.',
      withOpen(received, (socket) => socket.bytesRead),
    ),
    metricBy(
      'protocol',
      'howdah_gateway_sent_bytes_total',
      'Bytes to clients.',
      withOpen(sent, (socket) => socket.bytesWritten),
    ),
    metricBy('status', 'howdah_gateway_http_responses_total', 'Answers over HTTP.', responses),
  ];
}
