import { once } from 'node:events';
import { promisify } from 'node:util';
import * as grpc from '@grpc/grpc-js';
import type { Logger } from 'pino';
import { HowdahError, messageOf } from '#base';
import type { Authority } from './authority.ts';
import { inOrderOfArrival, type Reply } from './batch-replies.ts';
import { MAX_CALLS_PER_BATCH } from './batching.ts';
import { BatchService, type AnyMethod, type Service } from './contracts.ts';
import { encodeFault, toStatus } from './error-table.ts';
import type * as proto from './generated/index.ts';
import { describeIdentity, type Identity } from './identity.ts';
import { bracketed, LOOPBACK, type Network } from './network.ts';
import { CallCounts } from './observation/call-counts.ts';
import {
  ACT_AS_KEY,
  bindWithWideWindow,
  CALL_ENDED,
  CREDENTIAL_KEY,
  secureServersOf,
  sendAll,
  shutDownNow,
  TRANSPORT_OPTIONS,
  VERSION_KEY,
} from './transport.ts';
import { areCompatible, howdahVersion } from './version.ts';

/** Calls beyond this many on one connection wait their turn. */
const MAX_STREAMS_PER_CONNECTION = 1024;

type Handler<GrpcHandler> =
  GrpcHandler extends grpc.handleUnaryCall<infer Request, infer Response>
    ? (request: Request, caller: Identity) => Response | Promise<Response>
    : GrpcHandler extends grpc.handleServerStreamingCall<infer Request, infer Response>
      ? (request: Request, caller: Identity, ended: AbortSignal) => AsyncIterable<Response>
      : GrpcHandler extends grpc.handleBidiStreamingCall<infer Request, infer Response>
        ? (requests: AsyncIterable<Request>, caller: Identity, ended: AbortSignal) => AsyncIterable<Response>
        : never;

/**
 * A service's handlers as plain functions. Each is called only for an authenticated caller, and what it throws
 * reaches the caller as a `HowdahError`. Streams are async iterables, read and written with backpressure.
 */
export type HandlersOf<S> =
  S extends Service<unknown, infer Handlers>
    ? { [Method in keyof Handlers as string extends Method ? never : Method]: Handler<Handlers[Method]> }
    : never;

type UnaryHandler = (request: unknown, caller: Identity) => unknown;
type StreamHandler = (input: unknown, caller: Identity, ended: AbortSignal) => AsyncIterable<unknown>;
type StreamingCall = grpc.ServerWritableStream<unknown, unknown> | grpc.ServerDuplexStream<unknown, unknown>;

export class RpcServer {
  readonly calls = new CallCounts();
  private readonly server: grpc.Server;
  private readonly version = howdahVersion();
  /** By the path of each method. */
  private readonly services = new Map<string, Service<unknown, unknown>>();
  /** The calls that a batch may carry, by path. */
  private readonly unary = new Map<string, { method: AnyMethod; handler: UnaryHandler }>();
  private readonly streams = new Set<Promise<void>>();

  constructor(
    private readonly authority: Authority,
    private readonly log: Logger,
    private readonly network?: Network,
  ) {
    this.server = new grpc.Server({
      ...TRANSPORT_OPTIONS,
      'grpc.max_concurrent_streams': MAX_STREAMS_PER_CONNECTION,
      interceptors: network ? [this.turnAwayStrangers] : [],
    });
    this.add(BatchService, { Carry: ({ calls }, caller) => this.answerBatch(calls, caller) });
  }

  add<S extends Service<unknown, unknown>>(service: S, handlers: HandlersOf<S>): this {
    const implementation: grpc.UntypedServiceImplementation = {};
    for (const [name, method] of Object.entries(service.methods())) {
      const handler = this.calls.counting(name, (handlers as Record<string, unknown>)[name]);
      this.services.set(method.path, service);
      if (!method.responseStream && service.audience !== 'newcomers') {
        this.unary.set(method.path, { method, handler: handler as UnaryHandler });
      }
      implementation[name] = method.responseStream
        ? (call: StreamingCall) => this.track(this.stream(call, handler as StreamHandler))
        : (call: grpc.ServerUnaryCall<unknown, unknown>, reply: grpc.sendUnaryData<unknown>) =>
            void this.answer(call, reply, handler as UnaryHandler);
    }
    this.server.addService(service.methods(), implementation);
    return this;
  }

  /** Returns the `host:port` that others should dial. Without a network that is on loopback. Port 0 takes a free one. */
  async listen(port: number): Promise<string> {
    const { bindHost = LOOPBACK, advertisedHost = LOOPBACK, certificate } = this.network ?? {};
    const host = bracketed(bindHost);
    const bind = promisify(this.server.bindAsync.bind(this.server));
    try {
      const credentials = certificate
        ? grpc.ServerCredentials.createSsl(null, [
            { private_key: Buffer.from(certificate.key), cert_chain: Buffer.from(certificate.chain) },
          ])
        : grpc.ServerCredentials.createInsecure();
      const bound = await bindWithWideWindow(this.server, () => bind(`${host}:${port}`, credentials));
      for (const server of secureServersOf(this.server)) certificate?.presentOn(server);
      return `${advertisedHost}:${bound}`;
    } catch (cause) {
      const reason = messageOf(cause).includes('EADDRINUSE') ? 'another program is using that port' : messageOf(cause);
      throw new HowdahError('BAD_STATE', `Cannot listen on ${host}:${port}: ${reason}.`, { cause });
    }
  }

  /** Resolves when the streams that are open now have ended, or at the deadline. */
  async finishStreams(deadline: AbortSignal): Promise<void> {
    if (!deadline.aborted) await Promise.race([Promise.all(this.streams), once(deadline, 'abort')]);
  }

  /** Ends all calls at once. Callers treat that like a crash, which they must survive anyway. */
  close(): void {
    shutDownNow(this.server);
  }

  private track(stream: Promise<void>): void {
    this.streams.add(stream);
    void stream.then(() => this.streams.delete(stream));
  }

  private async answer(
    call: grpc.ServerUnaryCall<unknown, unknown>,
    reply: grpc.sendUnaryData<unknown>,
    handler: UnaryHandler,
  ): Promise<void> {
    try {
      reply(null, await handler(call.request, this.identify(call.getPath(), call.metadata)));
    } catch (error) {
      reply(toStatus(this.logged(call.getPath(), error)));
    }
  }

  private answerBatch(calls: proto.CarriedCall[], caller: Identity): AsyncIterable<proto.CarriedRepliesInit> {
    if (calls.length > MAX_CALLS_PER_BATCH) {
      throw new HowdahError('LIMIT_EXCEEDED', `A batch may hold ${MAX_CALLS_PER_BATCH} calls, not ${calls.length}.`);
    }
    const answer = async ({ path, request }: proto.CarriedCall, index: number): Promise<Reply> => {
      try {
        const { method, handler } = this.unary.get(path) ?? {};
        if (!method || !handler) throw new HowdahError('UNSUPPORTED', `This daemon has no unary call ${path}.`);
        return { index, response: method.responseSerialize(await handler(method.requestDeserialize(request), caller)) };
      } catch (error) {
        return { index, fault: encodeFault(this.logged(path, error)) };
      }
    };
    return inOrderOfArrival(calls.map(answer));
  }

  private async stream(call: StreamingCall, handler: StreamHandler): Promise<void> {
    const ended = new AbortController();
    call.once('cancelled', () => ended.abort(CALL_ENDED));
    const fail = (error: unknown): void => {
      if (!ended.signal.aborted) call.emit('error', toStatus(this.logged(call.getPath(), error)));
      ended.abort(CALL_ENDED);
    };
    const identify = (): Identity => this.identify(call.getPath(), call.metadata);
    // A stream can last for months, so it must not outlive its caller's membership.
    const stopWatching = this.authority.roll?.onChange(() => void Promise.resolve().then(identify).catch(fail));
    try {
      const input = 'request' in call ? call.request : requestsOf(call, ended.signal);
      await sendAll(handler(input, identify(), ended.signal), call, ended.signal);
      call.end();
    } catch (error) {
      fail(error);
    } finally {
      stopWatching?.();
      ended.abort(CALL_ENDED);
    }
  }

  private identify(path: string, metadata: grpc.Metadata): Identity {
    const [credential, actAs, version] = [CREDENTIAL_KEY, ACT_AS_KEY, VERSION_KEY].map((key) =>
      metadata.get(key)[0]?.toString(),
    );
    const { audience, name } = this.services.get(path)!;
    const identity = this.authority.authenticate(credential, actAs, audience);
    if (version === undefined || version === this.version || areCompatible(version, this.version)) return identity;
    const here = this.network?.advertisedHost ?? LOOPBACK;
    throw new HowdahError(
      'BAD_STATE',
      `${describeIdentity(identity)} has Howdah ${version}, which cannot work with the Howdah ${this.version} of the ${name} on ${here}. Install one version on every host, and restart the daemons.`,
    );
  }

  /** grpc-js takes in a whole request before it calls a handler, and strangers must not have that memory to fill. */
  private readonly turnAwayStrangers: grpc.ServerInterceptor = ({ path }, call) =>
    new grpc.ServerInterceptingCall(call, {
      start: (listen) =>
        listen({
          onReceiveMetadata: (metadata, next) => {
            try {
              this.identify(path, metadata);
            } catch (error) {
              return call.sendStatus(toStatus(this.logged(path, error)));
            }
            next(metadata);
          },
        }),
    });

  private logged(method: string, error: unknown): unknown {
    this.calls.failed(error);
    if (error instanceof HowdahError) this.log.debug({ method, code: error.code }, error.message);
    else this.log.error({ method, err: error }, 'call failed unexpectedly');
    return error;
  }
}

/** A cancelled call may look like one whose requests ended, so a protocol must mark its own last message. */
async function* requestsOf(
  call: grpc.ServerDuplexStream<unknown, unknown>,
  ended: AbortSignal,
): AsyncIterable<unknown> {
  try {
    yield* call.iterator({ destroyOnReturn: false });
  } catch (error) {
    if (!ended.aborted) throw error;
  }
  if (ended.aborted) throw new HowdahError('CANCELLED', 'The caller went away.');
}
