// The data-transfer protocol: a version, an operation and its request, then a reply and perhaps packets.
import { hasCode, HowdahError, KIB, messageOf } from '#base';
import { malformed, MessageType, type hadoop } from '../messages.ts';
import type { HdfsService } from '../service.ts';
import type { Wire } from '../wire.ts';
import { receiveBlock } from './receive-block.ts';
import { checksumBlock, sendBlock } from './send-block.ts';
import type { Transfer } from './transfer.ts';

export const DATA_TRANSFER_VERSION = 28;

/** A token holds a path and the addresses of up to 50 DataNodes. */
const MAX_REQUEST_BYTES = 128 * KIB;
/** Longer than clients keep a connection for another transfer. */
const REUSE_TIMEOUT_MS = 10_000;

const WRITE_OP = new MessageType<hadoop.WriteBlockOpInit, hadoop.WriteBlockOp>('WriteBlockOp');
const READ_OP = new MessageType<hadoop.ReadBlockOpInit, hadoop.ReadBlockOp>('ReadBlockOp');
const CHECKSUM_OP = new MessageType<hadoop.BlockChecksumOpInit, hadoop.BlockChecksumOp>('BlockChecksumOp');
const OP_REPLY = new MessageType<hadoop.OpReplyInit, hadoop.OpReply>('OpReply');

const OPERATIONS: Record<number, (request: Buffer, service: HdfsService) => Transfer | Promise<Transfer>> = {
  80: (request, service) => receiveBlock(WRITE_OP.decode(request), service),
  81: (request, service) => sendBlock(READ_OP.decode(request), service),
  85: (request, service) => checksumBlock(CHECKSUM_OP.decode(request), service),
};

/** Serves a connection that has sent the protocol's version. */
export async function serveTransfers(wire: Wire, service: HdfsService): Promise<void> {
  for (;;) {
    const transfer = await accept(wire, service).catch((error: unknown) => {
      wire.write(OP_REPLY.encodeDelimited({ status: statusOf(error), firstBadLink: '', message: messageOf(error) }));
      throw error;
    });
    wire.write(OP_REPLY.encodeDelimited({ status: 'OP_SUCCESS', firstBadLink: '', ...transfer.reply }));
    await transfer.run?.(wire);
    if (!(await wire.hasMore(REUSE_TIMEOUT_MS))) return;
    if ((await wire.read(2)).readUInt16BE() !== DATA_TRANSFER_VERSION) throw malformed('its version has changed');
  }
}

async function accept(wire: Wire, service: HdfsService): Promise<Transfer> {
  const code = (await wire.read(1))[0]!;
  const operation = OPERATIONS[code];
  if (!operation) throw new HowdahError('UNSUPPORTED', `Howdah does not have the data-transfer operation ${code}.`);
  return operation(await wire.readDelimited(MAX_REQUEST_BYTES), service);
}

function statusOf(error: unknown): hadoop.OpStatus {
  if (hasCode(error, 'UNAUTHENTICATED')) return 'OP_BAD_TOKEN';
  return hasCode(error, 'UNSUPPORTED') ? 'OP_UNSUPPORTED' : 'OP_ERROR';
}
