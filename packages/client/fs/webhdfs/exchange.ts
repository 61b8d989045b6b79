import { once } from 'node:events';
import type { ClientRequest, IncomingMessage } from 'node:http';
import type { RequestOptions } from 'node:https';
import { HowdahError, messageOf, MIB } from '#base';
import { remoteFault, type Subject } from './remote-faults.ts';

/** Longer than a gateway waits for its NameNode, so that we hear why it gave up. */
const MAX_SILENCE_MS = 120_000;
/** The listing of HDFS's largest directory, of a million entries, fits. */
const MAX_JSON_BYTES = 400 * MIB;

/** One HTTP request and its answer. */
export class Exchange {
  /** The server has answered, or the connection is gone. */
  isOver = false;
  private readonly response: Promise<IncomingMessage>;

  private constructor(
    readonly request: ClientRequest,
    private readonly url: URL,
    private readonly subject: Subject,
  ) {
    this.response = new Promise((resolve, reject) => request.once('response', resolve).on('error', reject));
    this.response.catch(() => undefined);
    for (const event of ['response', 'close']) request.once(event, () => (this.isOver = true));
  }

  /** The caller ends the request. */
  static async begin(url: URL, options: RequestOptions, subject: Subject): Promise<Exchange> {
    const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
    return new Exchange(request(url, options), url, subject);
  }

  /** Fails with the server's reason if it has refused. */
  async answer(): Promise<IncomingMessage> {
    const response = await this.heard(this.response);
    if (response.statusCode! < 400) return response;
    const text = await this.text();
    this.request.destroy();
    throw remoteFault(this.subject, response.statusCode!, text);
  }

  /** Fails if the connection breaks before the body's end. */
  async *body(): AsyncGenerator<Buffer> {
    const chunks = (await this.heard(this.response))[Symbol.asyncIterator]() as AsyncGenerator<Buffer>;
    try {
      for (let next; !(next = await this.heard(chunks.next())).done;) yield next.value;
    } finally {
      await chunks.return(undefined);
    }
  }

  async text(): Promise<string> {
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of this.body()) {
      if ((bytes += chunk.length) > MAX_JSON_BYTES) throw this.fault(`Its answer is over ${MAX_JSON_BYTES / MIB} MiB`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks).toString();
  }

  /** Whether the server will take more of an upload. It says no by answering, or by hanging up. */
  async isReady(event: 'continue' | 'drain'): Promise<boolean> {
    if (this.isOver) return false;
    const settled = new AbortController();
    const signals = [event, 'response', 'close'].map((name) => once(this.request, name, { signal: settled.signal }));
    await this.heard(Promise.race(signals)).finally(() => settled.abort());
    return !this.isOver;
  }

  fault(reason: string, cause?: unknown): HowdahError {
    const { uri, path } = this.subject;
    return new HowdahError('UNAVAILABLE', `\`${uri}': No WebHDFS from ${this.url.origin}. ${reason}.`, { path, cause });
  }

  /** Only time spent waiting for the server counts, and not that of a slow pipe on our side. */
  private async heard<T>(waiting: Promise<T>): Promise<T> {
    const silence = `It was silent for ${MAX_SILENCE_MS / 1000} s`;
    let isTimedOut = false;
    const timer = setTimeout(() => {
      isTimedOut = true;
      this.request.destroy();
    }, MAX_SILENCE_MS);
    try {
      return await waiting;
    } catch (cause) {
      // Where a name has several addresses, the error that gathers their failures has no message.
      const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause).trim();
      throw this.fault(isTimedOut ? silence : `The connection failed (${reason})`, cause);
    } finally {
      clearTimeout(timer);
    }
  }
}
