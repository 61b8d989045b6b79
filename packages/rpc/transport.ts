import { once } from 'node:events';
import type { Http2SecureServer, Http2Server, ServerHttp2Session, ServerOptions } from 'node:http2';
import type { Writable } from 'node:stream';
import type { ChannelOptions, Server } from '@grpc/grpc-js';
import { HowdahError, MIB } from '#base';

export const CREDENTIAL_KEY = 'howdah-credential';
export const ACT_AS_KEY = 'howdah-act-as-bin';
export const VERSION_KEY = 'howdah-version';

/** The reason to abort with when a call is over. Without one, Node makes an exception and its stack for every call. */
export const CALL_ENDED = new HowdahError('CANCELLED', 'The call has ended.');

export const MAX_MESSAGE_BYTES = 64 * MIB;

/** The default window of 64 KiB quarters throughput, and a larger one costs memory for each slow reader. */
const WINDOW_BYTES = 2 * MIB;

export const TRANSPORT_OPTIONS: ChannelOptions = {
  'grpc.max_receive_message_length': MAX_MESSAGE_BYTES,
  'grpc.max_send_message_length': MAX_MESSAGE_BYTES,
  'grpc-node.flow_control_window': WINDOW_BYTES,
  'grpc.enable_channelz': 0,
};

export const CLIENT_OPTIONS: ChannelOptions = {
  ...TRANSPORT_OPTIONS,
  // Without pings, a stream to a frozen peer hangs for ever.
  'grpc.keepalive_time_ms': 5000,
  'grpc.keepalive_timeout_ms': 10_000,
  // By default the backoff grows to minutes, and new channels inherit it through a shared pool.
  'grpc.initial_reconnect_backoff_ms': 100,
  'grpc.max_reconnect_backoff_ms': 1000,
  'grpc.use_local_subchannel_pool': 1,
  // A lower-case http_proxy would divert even loopback calls.
  'grpc.enable_http_proxy': 0,
  // Retries are ours, and gRPC's own would keep a copy of every message sent.
  'grpc.enable_retries': 0,
  'grpc.service_config_disable_resolution': 1,
};

interface ServerInternals {
  commonServerOptions: ServerOptions;
  http2Servers: Map<Http2Server, { sessions: Set<ServerHttp2Session> }>;
}

/**
 * The grpc-js server ignores the window option, which halves upload speed. The way round is private to grpc-js,
 * which is why its version is pinned.
 */
export async function bindWithWideWindow(server: Server, bind: () => Promise<number>): Promise<number> {
  const { commonServerOptions, http2Servers } = server as unknown as ServerInternals;
  commonServerOptions.settings = {
    ...commonServerOptions.settings,
    initialWindowSize: WINDOW_BYTES,
    maxFrameSize: MIB,
  };
  const port = await bind();
  for (const http2Server of http2Servers.keys()) {
    http2Server.on('session', (session) => session.setLocalWindowSize(WINDOW_BYTES));
  }
  return port;
}

/** grpc-js can take a new certificate only from files. */
export function secureServersOf(server: Server): Http2SecureServer[] {
  return [...(server as unknown as ServerInternals).http2Servers.keys()] as Http2SecureServer[];
}

/** With channelz off, grpc-js's `forceShutdown` stops listening, but goes on serving the connections that it has. */
export function shutDownNow(server: Server): void {
  const open = [...(server as unknown as ServerInternals).http2Servers.values()].flatMap(({ sessions }) => [
    ...sessions,
  ]);
  server.forceShutdown();
  for (const session of open) session.destroy();
}

/** Writes each message as the peer makes room for it, until the messages end or the call does. */
export async function sendAll(
  messages: AsyncIterable<unknown> | Iterable<unknown>,
  call: Writable,
  ended: AbortSignal,
): Promise<void> {
  for await (const message of messages) {
    if (ended.aborted) return;
    // The wait fails only when the call has ended, and whoever reads the call reports that.
    if (!call.write(message)) await once(call, 'drain', { signal: ended }).catch(() => undefined);
    if (ended.aborted) return;
  }
}
