import * as grpc from '@grpc/grpc-js';
import type { MethodDefinition } from '@grpc/proto-loader';
import { HowdahError } from '#base';
import { shownTo } from './authority.ts';
import { Batcher } from './batching.ts';
import { BatchService, type AnyMethod, type Service } from './contracts.ts';
import { fromStatus } from './error-table.ts';
import type * as proto from './generated/index.ts';
import { ACT_AS_KEY, CALL_ENDED, CREDENTIAL_KEY, sendAll, VERSION_KEY } from './transport.ts';
import { howdahVersion } from './version.ts';

const DEFAULT_TIMEOUT_MS = 15_000;

/** What a caller presents on every call. */
export interface Caller {
  credential: string;
  /** A user to act for, which only the owner, gateways and the JobTracker may. */
  actAs?: string;
}

export interface StreamOptions {
  signal?: AbortSignal;
  /** Fails the stream when the consumer has waited this long for the next message. */
  stallTimeoutMs?: number;
}

type MethodOf<Definition> = { [M in keyof Definition as string extends M ? never : M]: M } extends infer Names
  ? keyof Names & keyof Definition & string
  : never;
type RequestOf<M> = M extends MethodDefinition<infer Request, infer _A, infer _B, infer _C> ? Request : never;
type ResponseOf<M> = M extends MethodDefinition<infer _A, infer _B, infer _C, infer Response> ? Response : never;

/** Typed calls to one service. It fails with a `HowdahError`, and never retries: see `retrying`. */
export class RpcClient<Definition> {
  private readonly peer: string;
  private readonly metadata = new grpc.Metadata();
  private readonly batcher: Batcher | undefined;

  constructor(
    private readonly service: Service<Definition, unknown>,
    readonly address: string,
    caller: Caller,
    private readonly channel: () => grpc.Client,
  ) {
    this.peer = `the ${service.name} at ${address}`;
    this.metadata.set(CREDENTIAL_KEY, shownTo(service.audience, caller.credential));
    this.metadata.set(VERSION_KEY, howdahVersion());
    if (caller.actAs !== undefined) this.metadata.set(ACT_AS_KEY, Buffer.from(caller.actAs));
    if (!service.batched) return;
    this.batcher = new Batcher({
      peer: this.peer,
      alone: (method, request) => this.callAlone(method, request, DEFAULT_TIMEOUT_MS),
      together: (batch) => this.callTogether(batch),
    });
  }

  call<M extends MethodOf<Definition>>(
    method: M,
    request: RequestOf<Definition[M]>,
    timeoutMs = DEFAULT_TIMEOUT_MS,
  ): Promise<ResponseOf<Definition[M]>> {
    const definition = this.service.methods()[method]!;
    // The calls of a batch share its deadline.
    const batcher = timeoutMs === DEFAULT_TIMEOUT_MS ? this.batcher : undefined;
    const response = batcher ? batcher.call(definition, request) : this.callAlone(definition, request, timeoutMs);
    return response as Promise<ResponseOf<Definition[M]>>;
  }

  /** A call with a stream of responses. Leaving the loop cancels it. */
  async *stream<M extends MethodOf<Definition>>(
    method: M,
    request: RequestOf<Definition[M]>,
    options: StreamOptions = {},
  ): AsyncGenerator<ResponseOf<Definition[M]>> {
    const { path, requestSerialize, responseDeserialize } = this.service.methods()[method]!;
    const channel = this.channel();
    const call = channel.makeServerStreamRequest(path, requestSerialize, responseDeserialize, request, this.metadata);
    yield* this.receive<ResponseOf<Definition[M]>>(call, new AbortController(), options);
  }

  /** A call with a stream each way. If `requests` throws, the call is cancelled and fails with that error. */
  async *exchange<M extends MethodOf<Definition>>(
    method: M,
    requests: AsyncIterable<RequestOf<Definition[M]>> | Iterable<RequestOf<Definition[M]>>,
    options: StreamOptions = {},
  ): AsyncGenerator<ResponseOf<Definition[M]>> {
    const { path, requestSerialize, responseDeserialize } = this.service.methods()[method]!;
    const call = this.channel().makeBidiStreamRequest(path, requestSerialize, responseDeserialize, this.metadata);
    const ended = new AbortController();
    sendAll(requests, call, ended.signal).then(
      () => ended.signal.aborted || call.end(),
      (error: unknown) => ended.abort(error),
    );
    yield* this.receive<ResponseOf<Definition[M]>>(call, ended, options);
  }

  private callAlone(method: AnyMethod, request: unknown, timeoutMs: number): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.channel().makeUnaryRequest(
        method.path,
        method.requestSerialize,
        method.responseDeserialize,
        request,
        this.metadata,
        { deadline: Date.now() + timeoutMs },
        (error, response) => (error ? reject(fromStatus(error, this.peer)) : resolve(response)),
      );
    });
  }

  private callTogether(batch: proto.CarriedCallsInit): grpc.ClientReadableStream<proto.CarriedReplies> {
    const { path, requestSerialize, responseDeserialize } = BatchService.methods()
      .Carry as proto.BatchDefinition['Carry'];
    return this.channel().makeServerStreamRequest(path, requestSerialize, responseDeserialize, batch, this.metadata, {
      deadline: Date.now() + DEFAULT_TIMEOUT_MS,
    });
  }

  private async *receive<Response>(
    call: grpc.ClientReadableStream<unknown>,
    ended: AbortController,
    { signal, stallTimeoutMs }: StreamOptions,
  ): AsyncGenerator<Response> {
    const cancel = (): void => ended.abort(new HowdahError('CANCELLED', `The call to ${this.peer} was cancelled.`));
    let waiting = true;
    const stalled = (): void => {
      const message = `Nothing came from ${this.peer} for ${stallTimeoutMs} ms.`;
      if (waiting) ended.abort(new HowdahError('TIMED_OUT', message));
    };
    const stall = stallTimeoutMs === undefined ? undefined : setTimeout(stalled, stallTimeoutMs);
    // Cancelling makes the call emit an error, possibly after the loop below has stopped listening.
    call.on('error', () => undefined);
    ended.signal.addEventListener('abort', () => call.cancel());
    signal?.addEventListener('abort', cancel);
    if (signal?.aborted) cancel();
    try {
      for await (const response of call) {
        waiting = false;
        yield response as Response;
        waiting = true;
        stall?.refresh();
      }
    } catch (error) {
      throw ended.signal.aborted ? ended.signal.reason : fromStatus(error as grpc.ServiceError, this.peer);
    } finally {
      clearTimeout(stall);
      signal?.removeEventListener('abort', cancel);
      ended.abort(CALL_ENDED);
    }
  }
}
