import type { ClientReadableStream, ServiceError } from '@grpc/grpc-js';
import { HowdahError, MIB } from '#base';
import type { AnyMethod } from './contracts.ts';
import { decodeFault, fromStatus } from './error-table.ts';
import type * as proto from './generated/index.ts';

/** A batch is begun in one turn of the server's event loop, which other callers have to wait for. */
export const MAX_CALLS_PER_BATCH = 64;
/** So that a full batch is still a small message. */
const MAX_BATCHED_REQUEST_BYTES = MIB / MAX_CALLS_PER_BATCH;

/** With this many under way the server is busy anyway, and calls that trickle in gain by waiting for company. */
const BUSY_CALLS = 16;
const LINGER_MS = 1;

/** The two ways in which calls can travel. */
export interface Routes {
  /** Completes "Cannot reach …". */
  peer: string;
  alone(method: AnyMethod, request: unknown): Promise<unknown>;
  together(batch: proto.CarriedCallsInit): ClientReadableStream<proto.CarriedReplies>;
}

interface Waiting {
  method: AnyMethod;
  request: unknown;
  encoded: Buffer;
  resolve(this: void, response: unknown): void;
  reject(this: void, error: unknown): void;
}

/**
 * A gRPC call costs more than most of the work that it asks for. So calls that are made while another is under way
 * leave together, at the end of that turn of the event loop. A lone call leaves at once, as plain gRPC.
 */
export class Batcher {
  private underWay = 0;
  private readonly waiting: Waiting[] = [];

  constructor(private readonly routes: Routes) {}

  async call(method: AnyMethod, request: unknown): Promise<unknown> {
    const isLone = this.underWay++ === 0;
    try {
      return await (isLone ? this.routes.alone(method, request) : this.enqueue(method, request));
    } finally {
      this.underWay--;
    }
  }

  private enqueue(method: AnyMethod, request: unknown): Promise<unknown> {
    const encoded = method.requestSerialize(request);
    if (encoded.length > MAX_BATCHED_REQUEST_BYTES) return this.routes.alone(method, request);
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ method, request, encoded, resolve, reject }) > 1) return;
      if (this.underWay > BUSY_CALLS) setTimeout(() => this.flush(), LINGER_MS);
      else setImmediate(() => this.flush());
    });
  }

  private flush(): void {
    while (this.waiting.length > 0) {
      const calls = this.waiting.splice(0, MAX_CALLS_PER_BATCH);
      // Those that have had their answer are not affected.
      this.send(calls).catch((error: unknown) => calls.forEach((call) => call.reject(error)));
    }
  }

  private async send(calls: Waiting[]): Promise<void> {
    const { routes } = this;
    const [first] = calls;
    if (first && calls.length === 1) return first.resolve(await routes.alone(first.method, first.request));
    const stream = routes.together({
      calls: calls.map(({ method, encoded }) => ({ path: method.path, request: encoded })),
    });
    let unanswered = calls.length;
    await new Promise<void>((resolve, reject) => {
      stream.on('error', (error: ServiceError) => reject(fromStatus(error, routes.peer))).on('end', resolve);
      stream.on('data', ({ replies }: proto.CarriedReplies) => {
        unanswered -= replies.length;
        for (const reply of replies) settle(calls[reply.index], reply);
      });
    });
    if (unanswered > 0) throw new HowdahError('UNAVAILABLE', `A call to ${routes.peer} ended without an answer.`);
  }
}

function settle(call: Waiting | undefined, { response, fault }: proto.CarriedReply): void {
  try {
    if (fault.length > 0) throw decodeFault(fault);
    call?.resolve(call.method.responseDeserialize(response));
  } catch (error) {
    call?.reject(error);
  }
}
