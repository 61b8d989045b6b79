import { HowdahError } from '#base';
import { blockChecksum, NO_BYTES } from '#client';
import { CHUNK_BYTES, chunkStart, computeChecksums, type Packet } from '#formats';
import { required } from '#rpc';
import type { hadoop } from '../messages.ts';
import type { HdfsService } from '../service.ts';
import type { ReadTicket } from '../tickets.ts';
import { writePacket } from './packets.ts';
import type { Transfer } from './transfer.ts';

/** As long as a reader may take to get through what is on its way to it. */
const VERDICT_TIMEOUT_MS = 8 * 60_000;
const MAX_VERDICT_BYTES = 64;

/** Sends the chunks that cover a range, with the checksums that their writer gave them. */
export async function sendBlock(op: hadoop.ReadBlockOp, service: HdfsService): Promise<Transfer> {
  const ticket = redeem(required(op.client, 'header').access, service);
  const { id, length } = ticket.block;
  const end = op.offset + op.length;
  if (end > length) throw new HowdahError('INVALID_ARGUMENT', `Block ${id} has ${length} bytes, and not ${end}.`);
  const packets = packetsOf(ticket, service, op.offset, end, length);
  // Once the reply has gone, there is no way left to say why a block cannot be read.
  const first = await packets.next();
  const checksums = { type: op.sendChecksums ? 'CRC32C' : 'NO_CHECKSUM', chunkBytes: CHUNK_BYTES } as const;
  return {
    reply: { readStart: { checksums, offset: chunkStart(op.offset) } },
    async run(wire) {
      let sequence = 0;
      let position = op.offset;
      try {
        for (let next = first; !next.done; next = await packets.next()) {
          const { offset, data, checksums: stored } = next.value;
          writePacket(wire, { offset, sequence: sequence++ }, op.sendChecksums ? stored : NO_BYTES, data);
          position = offset + data.length;
          await wire.room();
        }
      } finally {
        await packets.return(undefined);
      }
      writePacket(wire, { offset: position, sequence, last: true }, NO_BYTES, NO_BYTES);
      // A client that wants to keep the connection first says how the read went.
      if (await wire.hasMore(VERDICT_TIMEOUT_MS)) await wire.readDelimited(MAX_VERDICT_BYTES);
    },
  };
}

/** A client asks for the checksum of a block's start by giving the block a shorter length. */
export async function checksumBlock(op: hadoop.BlockChecksumOp, service: HdfsService): Promise<Transfer> {
  const ticket = redeem(op.access, service);
  const end = Math.min(op.access!.block!.length, ticket.block.length);
  const type = op.options?.type ?? 'MD5MD5CRC';
  async function* content(): AsyncGenerator<Buffer> {
    for await (const { data } of packetsOf(ticket, service, 0, end, end)) yield data;
  }
  const chunks = Math.ceil(ticket.block.length / CHUNK_BYTES);
  const checksum = await blockChecksum(content(), type);
  return { reply: { checksum: { checksum, chunks, chunkBytes: CHUNK_BYTES, type: 'CRC32C', options: { type } } } };
}

function redeem(access: hadoop.BlockAccess | null, { tickets }: HdfsService): ReadTicket {
  const { block, token } = required(access, 'header');
  const ticket = tickets.redeem('read', token);
  if (ticket.block.id === block?.id) return ticket;
  throw new HowdahError('UNAUTHENTICATED', 'The block token is for another block.');
}

/** The last chunk is cut at `limit`, since a block that is being written may have grown past what the client knows. */
async function* packetsOf(
  { principal, file, block }: ReadTicket,
  { sessions }: HdfsService,
  start: number,
  end: number,
  limit: number,
): AsyncGenerator<Packet> {
  for await (const packet of sessions.of(principal).layer.read(file, block, start, end)) {
    const data = packet.data.subarray(0, limit - packet.offset);
    yield data.length === packet.data.length ? packet : { ...packet, data, checksums: computeChecksums(data) };
  }
}
