// Conversations with the hdfs:// port, byte for byte, for what no well-behaved client would send.
import { randomBytes } from 'node:crypto';
import { connect } from 'node:net';
import { computeChecksums } from '#formats';
import { CLIENT_METHODS, MessageType, readerOf } from '../../packages/gateway/hdfs/messages.ts';

const delimited = (name: string, message: object) => new MessageType(name).encodeDelimited(message);

function frame(...parts: Uint8Array[]): Buffer {
  const whole = Buffer.concat([Buffer.alloc(4), ...parts]);
  whole.writeUInt32BE(whole.length - 4);
  return whole;
}

export function greeting(effectiveUser?: string): Buffer {
  const header = delimited('CallHeader', { callId: -3 });
  const context = frame(header, delimited('ConnectionContext', { user: { effectiveUser } }));
  return Buffer.concat([Buffer.from('hrpc\x09\0\0', 'latin1'), context]);
}

export function call(method: string, request: object, clientId = randomBytes(16)): Buffer {
  return frame(
    delimited('CallHeader', { callId: 1, clientId }),
    delimited('MethodHeader', { method, protocol: 'org.apache.hadoop.hdfs.protocol.ClientProtocol' }),
    CLIENT_METHODS.get(method)!.request.encodeDelimited(request),
  );
}

/** The first reply in what a server sent: its body, or else its exception. */
export function replyTo(method: string, bytes: Buffer): object {
  const reader = readerOf(bytes.subarray(4));
  const { status, exceptionClass, message } = new MessageType('ReplyHeader').decodeDelimited(reader);
  if (status !== 'REPLY_SUCCESS') return { status, exceptionClass, message };
  return CLIENT_METHODS.get(method)!.reply.decodeDelimited(reader);
}

export function transfer(code: number, name: string, op: object): Buffer {
  return Buffer.concat([Buffer.of(0, 28, code), delimited(name, op)]);
}

export function transferStatus(bytes: Buffer): string {
  return new MessageType('OpReply').decodeDelimited(readerOf(bytes)).status;
}

export function packet(fields: object, data = Buffer.alloc(0)): Buffer {
  const header = new MessageType('PacketHeader').encode({ ...fields, dataBytes: data.length });
  const checksums = computeChecksums(data);
  const lengths = Buffer.alloc(6);
  lengths.writeUInt32BE(4 + checksums.length + data.length);
  lengths.writeUInt16BE(header.length, 4);
  return Buffer.concat([lengths, header, checksums, data]);
}

/** Sends the bytes, and returns all that comes back before the server hangs up. */
export function converse(port: number, bytes: Buffer, { thenEnd = true } = {}): Promise<Buffer> {
  const socket = connect(port, '127.0.0.1');
  const chunks: Buffer[] = [];
  socket[thenEnd ? 'end' : 'write'](bytes);
  return new Promise((resolve, reject) => {
    socket.on('data', (chunk) => chunks.push(chunk)).on('error', reject);
    socket.on('close', () => resolve(Buffer.concat(chunks)));
  });
}
