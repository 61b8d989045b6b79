import { crc32 } from 'node:zlib';
import { deferred, HowdahError, KIB, MIB } from '#base';
import type { BlockWriter, OutgoingPacket } from '#client';
import { CHECKSUM_BYTES, CHUNK_BYTES, checksumsLength, checksumsMatch, computeChecksums, crc32c } from '#formats';
import { malformed, type hadoop } from '../messages.ts';
import type { IncomingPacket } from './packets.ts';

const BATCH_BYTES = MIB;
/** A smaller packet is the end of a flush, for which its writer is waiting. */
const FULL_PACKET_BYTES = 32 * KIB;
/** For the flush that happens to end with a full packet. */
const LINGER_MS = 5;

type Pipeline = Pick<BlockWriter, 'length' | 'send' | 'room'>;

/** Turns a stock client's packets into the pipeline's: fewer and larger, with no byte twice, and with CRC32C. */
export class Repacker {
  private readonly failed = deferred<never>();
  private batch: IncomingPacket[] = [];
  private batchBytes = 0;
  private linger: NodeJS.Timeout | undefined;
  private newest: Promise<void> = Promise.resolve();

  constructor(
    private readonly pipeline: Pipeline,
    private readonly scheme: hadoop.ChecksumScheme,
    private readonly acknowledge: (sequence: number) => void,
  ) {}

  /** Rejects when a packet that was added cannot be stored. */
  get failure(): Promise<never> {
    return this.failed.promise;
  }

  /** Resolves when there is room for the next. */
  async add(packet: IncomingPacket): Promise<void> {
    if (this.passesAsItIs(packet)) {
      this.batch.push(packet);
      this.batchBytes += packet.dataBytes;
      const isFull = packet.dataBytes >= FULL_PACKET_BYTES && packet.dataBytes % CHUNK_BYTES === 0;
      if (!isFull || packet.sync || packet.last || this.batchBytes >= BATCH_BYTES) this.sendBatch();
      else this.linger ??= setTimeout(() => this.sendLingering(), LINGER_MS);
    } else {
      this.sendBatch();
      this.sendTranslated(packet);
    }
    await this.pipeline.room();
  }

  allAcknowledged(): Promise<void> {
    return this.newest;
  }

  /** Then the writer's own checksums go all the way to the disks. */
  private passesAsItIs({ offset, dataBytes, checksums }: IncomingPacket): boolean {
    return (
      this.scheme.type === 'CRC32C' &&
      this.scheme.chunkBytes === CHUNK_BYTES &&
      checksums.length === checksumsLength(dataBytes) &&
      offset === this.pipeline.length + this.batchBytes &&
      offset % CHUNK_BYTES === 0
    );
  }

  private sendLingering(): void {
    try {
      this.sendBatch();
    } catch (error) {
      this.failed.reject(error);
    }
  }

  private sendBatch(): void {
    const { batch } = this;
    clearTimeout(this.linger);
    this.linger = undefined;
    this.batch = [];
    this.batchBytes = 0;
    if (batch.length === 0) return;
    const data = Buffer.concat(batch.flatMap((packet) => packet.data));
    const checksums = Buffer.concat(batch.map((packet) => packet.checksums));
    if (!checksumsMatch(data, checksums)) throw damaged();
    this.send({ data, checksums }, batch);
  }

  /** After a flush within a chunk, Java sends that chunk again from its start, and others go on from its middle. */
  private sendTranslated(packet: IncomingPacket): void {
    const whole = Buffer.concat(packet.data);
    if (!matchesScheme(whole, packet.checksums, this.scheme)) throw damaged();
    const { length } = this.pipeline;
    if (packet.offset > length) throw malformed(`a packet starts at ${packet.offset}, in a block of ${length} bytes`);
    let data = whole.subarray(length - packet.offset);
    const restOfChunk = CHUNK_BYTES - (length % CHUNK_BYTES);
    if (restOfChunk < CHUNK_BYTES && data.length > restOfChunk) {
      const head = data.subarray(0, restOfChunk);
      this.send({ data: head, checksums: computeChecksums(head) }, []);
      data = data.subarray(restOfChunk);
    }
    this.send({ data, checksums: computeChecksums(data) }, [packet]);
  }

  private send(content: OutgoingPacket, completed: IncomingPacket[]): void {
    const { sync, last } = completed.at(-1) ?? {};
    const sequences = completed.map(({ sequence }) => sequence);
    this.newest = this.pipeline.send({ ...content, sync, last }).then(() => sequences.forEach(this.acknowledge));
    this.newest.catch(this.failed.reject);
  }
}

function matchesScheme(data: Buffer, checksums: Buffer, { type, chunkBytes }: hadoop.ChecksumScheme): boolean {
  if (type === 'NO_CHECKSUM') return true;
  if (checksums.length !== Math.ceil(data.length / chunkBytes) * CHECKSUM_BYTES) return false;
  const checksumOf = type === 'CRC32' ? crc32 : crc32c;
  for (let start = 0, at = 0; start < data.length; start += chunkBytes, at += CHECKSUM_BYTES) {
    if (checksumOf(data.subarray(start, start + chunkBytes)) !== checksums.readUInt32BE(at)) return false;
  }
  return true;
}

function damaged(): HowdahError {
  return new HowdahError('CORRUPT_DATA', 'A packet does not match its checksums.');
}
