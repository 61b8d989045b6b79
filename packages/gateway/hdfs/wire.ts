import type { Socket } from 'node:net';
import { deferred, HowdahError, MIB, type Deferred } from '#base';
import { malformed } from './messages.ts';

const READ_AHEAD_BYTES = MIB;
/** For the rest of a frame to come, once its start has. */
const FRAME_TIMEOUT_MS = 20_000;
/** As in HDFS. A reader that was busy for longer connects again by itself. */
const DRAIN_TIMEOUT_MS = 8 * 60_000;
const MAX_VARINT_BYTES = 4;

/** A connection, read in pieces of known length. Every wait is bounded, and fails once the connection has ended. */
export class Wire {
  private readonly chunks: Buffer[] = [];
  private available = 0;
  private wanted = 0;
  private inputEnded = false;
  private arrival: Deferred<void> | undefined;
  private drain: Deferred<void> | undefined;

  constructor(readonly socket: Socket) {
    socket.on('data', (chunk: Buffer) => {
      this.chunks.push(chunk);
      this.available += chunk.length;
      if (this.available >= this.wanted) this.arrival?.resolve();
      if (this.available >= Math.max(this.wanted, READ_AHEAD_BYTES)) socket.pause();
    });
    socket.on('drain', () => this.drain?.resolve());
    // `close` follows.
    socket.on('error', () => undefined);
    socket.on('close', () => this.drain?.resolve());
    for (const ending of ['end', 'close']) {
      socket.on(ending, () => {
        this.inputEnded = true;
        this.arrival?.resolve();
      });
    }
  }

  /** Waits for the start of the next frame. It is false if the client has hung up or been idle for too long. */
  hasMore(idleMs: number): Promise<boolean> {
    return this.fill(1, idleMs);
  }

  async read(length: number): Promise<Buffer> {
    const pieces = await this.readPieces(length);
    return pieces.length === 1 ? pieces[0]! : Buffer.concat(pieces, length);
  }

  /** The bytes as they came, for a caller that will copy them anyway. */
  async readPieces(length: number): Promise<Buffer[]> {
    if (this.available < length && !(await this.fill(length, FRAME_TIMEOUT_MS))) {
      throw malformed(this.inputEnded ? 'it is cut off' : `its end has not come in ${FRAME_TIMEOUT_MS / 1000} s`);
    }
    const pieces: Buffer[] = [];
    for (let left = length; left > 0; left -= pieces.at(-1)!.length) {
      const chunk = this.chunks[0]!;
      if (chunk.length > left) this.chunks[0] = chunk.subarray(left);
      else this.chunks.shift();
      pieces.push(chunk.subarray(0, left));
    }
    this.available -= length;
    return pieces;
  }

  /** A message behind its length, as a varint. */
  async readDelimited(maxBytes: number): Promise<Buffer> {
    let length = 0;
    for (let index = 0; index < MAX_VARINT_BYTES; index++) {
      const byte = (await this.read(1))[0]!;
      length |= (byte & 0x7f) << (7 * index);
      if (byte < 0x80) return this.read(withinLimit(length, maxBytes));
    }
    throw malformed('a length has too many digits');
  }

  /** It does not wait: see `room`. What is written in one turn of the event loop leaves together. */
  write(...pieces: Uint8Array[]): void {
    const { socket } = this;
    if (!socket.writable) return;
    if (!socket.writableCorked) {
      socket.cork();
      process.nextTick(() => socket.uncork());
    }
    for (const piece of pieces) socket.write(piece);
  }

  /** Resolves when the client has taken enough of what was written. */
  async room(): Promise<void> {
    const { socket } = this;
    if (socket.writableNeedDrain) await this.wait((this.drain = deferred()), DRAIN_TIMEOUT_MS);
    if (socket.destroyed || socket.writableNeedDrain) throw new HowdahError('CANCELLED', 'The client stopped reading.');
  }

  /** Lets the client have what was written, which may be the reason. Closing with input unread would reset instead. */
  close(): void {
    const { socket } = this;
    if (socket.destroyed) return;
    const timer = setTimeout(() => socket.destroy(), FRAME_TIMEOUT_MS);
    socket.once('close', () => clearTimeout(timer));
    socket.removeAllListeners('data').resume().end();
  }

  private async fill(length: number, timeoutMs: number): Promise<boolean> {
    if (this.available < length && !this.inputEnded) {
      this.wanted = length;
      this.socket.resume();
      await this.wait((this.arrival = deferred()), timeoutMs);
      this.wanted = 0;
    }
    return this.available >= length;
  }

  private async wait(event: Deferred<void>, timeoutMs: number): Promise<void> {
    const timer = timeoutMs === Infinity ? undefined : setTimeout(event.resolve, timeoutMs);
    await event.promise;
    clearTimeout(timer);
  }
}

export function withinLimit(length: number, maxBytes: number): number {
  if (length <= maxBytes) return length;
  throw malformed(`it has a part of ${length} bytes, where the limit is ${maxBytes}`);
}
