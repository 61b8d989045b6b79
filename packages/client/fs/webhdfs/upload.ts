import type { IncomingMessage } from 'node:http';
import { hasCode } from '#base';
import type { FileWriter } from '../file-system.ts';
import type { Exchange } from './exchange.ts';

/** A file's bytes as the body of one request. */
export class Upload implements FileWriter {
  private isClosed = false;
  private isTheirs = false;
  private aborting: Promise<void> | undefined;

  private constructor(
    private readonly exchange: Exchange,
    private readonly discard: () => Promise<void>,
  ) {}

  /** `discard` removes the unfinished file, which Hadoop would close and keep as if it were whole. */
  static async begin(exchange: Exchange, discard: () => Promise<void>): Promise<Upload> {
    const upload = new Upload(exchange, discard);
    if (!(await exchange.isReady('continue'))) await upload.failEarly();
    return upload;
  }

  async write(chunk: Buffer): Promise<void> {
    const { exchange } = this;
    if (exchange.isOver || !(exchange.request.write(chunk) || (await exchange.isReady('drain'))))
      await this.failEarly();
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    if (this.exchange.isOver) await this.failEarly();
    this.exchange.request.end();
    const { statusCode } = await this.answer();
    await this.exchange.text();
    if (statusCode! >= 300) throw this.exchange.fault(`It answered the upload with ${statusCode}`);
    this.isClosed = true;
  }

  async abort(): Promise<void> {
    if (this.isClosed) return;
    this.exchange.request.destroy();
    if (!this.isTheirs) await (this.aborting ??= this.discard().catch(() => undefined));
  }

  private answer(): Promise<IncomingMessage> {
    return this.exchange.answer().catch((error: unknown) => {
      // Hadoop asks for the body before it tries to make the file. Whatever is at the path then is somebody else's.
      if (hasCode(error, 'ALREADY_EXISTS', 'IS_A_DIRECTORY', 'LEASE_HELD', 'PERMISSION_DENIED')) this.isTheirs = true;
      throw error;
    });
  }

  private async failEarly(): Promise<never> {
    await this.answer();
    this.exchange.request.destroy();
    throw this.exchange.fault('It answered before the upload had ended');
  }
}
