import { hasCode, HowdahError, messageOf } from '#base';
import { required } from '#rpc';
import { malformed, MessageType, type hadoop } from '../messages.ts';
import type { HdfsService } from '../service.ts';
import type { Wire } from '../wire.ts';
import { readPacket } from './packets.ts';
import { Repacker } from './repacker.ts';
import type { Transfer } from './transfer.ts';

const HEARTBEAT_SEQUENCE = -1;
const UNKNOWN_SEQUENCE = -2;
/** An idle writer sends a heartbeat every 30 s. */
const IDLE_TIMEOUT_MS = 8 * 60_000;

const ACK = new MessageType<hadoop.PacketAckInit, hadoop.PacketAck>('PacketAck');

/** Plays a pipeline of one node. A packet is acknowledged once the real pipeline has acknowledged it. */
export function receiveBlock(op: hadoop.WriteBlockOp, { tickets, openBlocks, context }: HdfsService): Transfer {
  const { blockId } = tickets.redeem('write', required(op.client?.access, 'header').token);
  const scheme = required(op.checksums, 'checksum scheme');
  if (scheme.chunkBytes === 0) throw malformed('a checksum cannot cover 0 bytes');
  const open = openBlocks.require(blockId);
  if (open.writer) throw new HowdahError('BAD_STATE', `Block ${blockId} has had a writer already.`);
  const writer = (open.writer = open.session.layer.write(open.file, open.block));

  return {
    async run(wire) {
      const repacker = new Repacker(writer, scheme, (sequence) => acknowledge(wire, sequence, 'OP_SUCCESS'));
      const receiving = receivePackets(wire, repacker);
      try {
        await Promise.race([receiving, repacker.failure]);
      } catch (error) {
        receiving.catch(() => undefined);
        writer.cancel();
        // The protocol has no room for the reason.
        context.log.warn({ path: open.file.path, blockId }, `a write over hdfs:// failed: ${messageOf(error)}`);
        acknowledge(wire, UNKNOWN_SEQUENCE, hasCode(error, 'CORRUPT_DATA') ? 'OP_BAD_CHECKSUM' : 'OP_ERROR');
        throw error;
      }
    },
  };
}

async function receivePackets(wire: Wire, repacker: Repacker): Promise<void> {
  while (await wire.hasMore(IDLE_TIMEOUT_MS)) {
    const packet = await readPacket(wire);
    if (packet.sequence === HEARTBEAT_SEQUENCE) acknowledge(wire, HEARTBEAT_SEQUENCE, 'OP_SUCCESS');
    else await repacker.add(packet);
    if (packet.last) return repacker.allAcknowledged();
    await wire.room();
  }
  throw new HowdahError('CANCELLED', 'The client left before the end of the block.');
}

function acknowledge(wire: Wire, sequence: number, status: hadoop.OpStatus): void {
  wire.write(ACK.encodeDelimited({ sequence, statuses: [status] }));
}
