// A packet is: the length of its payload plus 4, the length of its header, the header, the checksums, and the data.
import { MIB } from '#base';
import { malformed, MessageType, type hadoop } from '../messages.ts';
import { withinLimit, type Wire } from '../wire.ts';

/** Java's own limit. Clients send 64 KiB by default. */
const MAX_PAYLOAD_BYTES = 16 * MIB;

const HEADER = new MessageType<hadoop.PacketHeaderInit, hadoop.PacketHeader>('PacketHeader');

export interface IncomingPacket extends hadoop.PacketHeader {
  checksums: Buffer;
  /** In the pieces in which it came. */
  data: Buffer[];
}

export async function readPacket(wire: Wire): Promise<IncomingPacket> {
  const lengths = await wire.read(6);
  const payloadBytes = withinLimit(lengths.readUInt32BE(0) - 4, MAX_PAYLOAD_BYTES);
  const header = HEADER.decode(await wire.read(lengths.readUInt16BE(4)));
  if (header.dataBytes < 0 || header.dataBytes > payloadBytes) throw malformed("a packet's lengths disagree");
  const checksums = await wire.read(payloadBytes - header.dataBytes);
  return { ...header, checksums, data: await wire.readPieces(header.dataBytes) };
}

export function writePacket(wire: Wire, fields: hadoop.PacketHeaderInit, checksums: Buffer, data: Buffer): void {
  const header = HEADER.encode({ last: false, ...fields, dataBytes: data.length });
  const lengths = Buffer.allocUnsafe(6);
  lengths.writeUInt32BE(4 + checksums.length + data.length, 0);
  lengths.writeUInt16BE(header.length, 4);
  wire.write(lengths, header, checksums, data);
}
