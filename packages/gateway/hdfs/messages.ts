import protobuf from 'protobufjs/light.js';
import { HowdahError, messageOf } from '#base';
import descriptor from './generated/descriptor.json' with { type: 'json' };
import type * as hadoop from './generated/index.ts';

export type { hadoop };

// These match the options that the types are generated with.
const DECODING: protobuf.IConversionOptions = { longs: Number, enums: String, defaults: true };

const schema = protobuf.Root.fromJSON(descriptor as protobuf.INamespace);

/** One of Hadoop's messages. Nearly everywhere it travels behind its length, as a varint. */
export class MessageType<Init, Message> {
  private readonly type: protobuf.Type;

  constructor(name: string) {
    this.type = schema.lookupType(`hadoop.${name}`);
  }

  /** Without its length. */
  encode(message: Init): Uint8Array {
    return this.type.encode(this.type.fromObject(message as object)).finish();
  }

  encodeDelimited(message: Init): Uint8Array {
    return this.type.encodeDelimited(this.type.fromObject(message as object)).finish();
  }

  decode(bytes: Uint8Array): Message {
    return this.parse(() => this.type.decode(bytes));
  }

  /** The next of the messages in a frame. */
  decodeDelimited(frame: protobuf.Reader): Message {
    return this.parse(() => this.type.decode(frame.bytes()));
  }

  private parse(decode: () => protobuf.Message): Message {
    try {
      return this.type.toObject(decode(), DECODING) as Message;
    } catch (error) {
      throw malformed(`a ${this.type.name} cannot be decoded (${messageOf(error)})`);
    }
  }
}

export function readerOf(frame: Buffer): protobuf.Reader {
  return protobuf.Reader.create(frame);
}

export interface MethodTypes {
  request: MessageType<unknown, unknown>;
  reply: MessageType<unknown, unknown>;
}

export const CLIENT_METHODS: ReadonlyMap<string, MethodTypes> = new Map(
  schema
    .lookupService('hadoop.ClientProtocol')
    .methodsArray.map(({ name, requestType, responseType }) => [
      name,
      { request: new MessageType(requestType), reply: new MessageType(responseType) },
    ]),
);

/** What a client sent makes no sense, so its connection cannot go on. */
export function malformed(reason: string): HowdahError {
  return new HowdahError('BAD_INPUT', `The request is malformed: ${reason}.`);
}
