import type { MethodDefinition } from '@grpc/grpc-js';
import protobuf from 'protobufjs/light.js';
import descriptor from './generated/descriptor.json' with { type: 'json' };
import type * as proto from './generated/index.ts';

export type AnyMethod = MethodDefinition<unknown, unknown>;

/** Who is trusted with a service's callers' credentials: only the masters, or any host. Newcomers bring invitations. */
export type Audience = 'masters' | 'hosts' | 'newcomers';

/** A service of proto/, carrying the types generated for it. */
export interface Service<Definition, Handlers> {
  /** Of the daemon that serves it, for messages. */
  readonly name: string;
  /** Whether clients send concurrent calls together. It suits calls that are many and small. */
  readonly batched: boolean;
  readonly audience: Audience;
  methods(): Record<string, AnyMethod>;
  /** Never set: it only carries the types. */
  readonly types?: { definition: Definition; handlers: Handlers };
}

export interface Codec<Init, Message> {
  encode(this: void, message: Init): Buffer;
  decode(this: void, bytes: Uint8Array): Message;
}

// These match the options that the types are generated with.
const DECODING: protobuf.IConversionOptions = { longs: Number, enums: String, defaults: true, oneofs: true };

let root: protobuf.Root | undefined;
const schema = (): protobuf.Root => (root ??= protobuf.Root.fromJSON(descriptor as protobuf.INamespace));

/** The codec of one message. It is compiled on first use, so a command pays only for what it sends. */
export function codec<Init, Message>(messageName: string): Codec<Init, Message> {
  let compiled: protobuf.Type | undefined;
  const type = (): protobuf.Type => (compiled ??= schema().lookupType(`howdah.${messageName}`));
  return {
    encode: (message) =>
      type()
        .encode(type().fromObject(message as object))
        .finish() as Buffer,
    decode: (bytes) => type().toObject(type().decode(bytes), DECODING) as Message,
  };
}

interface ServiceOptions {
  batched?: boolean;
  audience?: Audience;
  servedBy?: string;
}

export function defineService<Definition, Handlers>(
  name: string,
  { batched = false, audience = 'masters', servedBy = name }: ServiceOptions = {},
): Service<Definition, Handlers> {
  let methods: Record<string, AnyMethod> | undefined;
  const describe = (method: protobuf.Method): [string, AnyMethod] => {
    const request = codec(method.requestType);
    const response = codec(method.responseType);
    const definition: AnyMethod = {
      path: `/howdah.${name}/${method.name}`,
      requestStream: method.requestStream === true,
      responseStream: method.responseStream === true,
      requestSerialize: request.encode,
      requestDeserialize: request.decode,
      responseSerialize: response.encode,
      responseDeserialize: response.decode,
    };
    return [method.name, definition];
  };
  return {
    name: servedBy,
    batched,
    audience,
    methods: () =>
      (methods ??= Object.fromEntries(schema().lookupService(`howdah.${name}`).methodsArray.map(describe))),
  };
}

export const DaemonService = defineService<proto.DaemonDefinition, proto.DaemonHandlers>('Daemon', {
  audience: 'hosts',
  servedBy: 'daemon',
});

export const BatchService = defineService<proto.BatchDefinition, proto.BatchHandlers>('Batch', {
  servedBy: 'NameNode',
});
