import type { OutgoingHttpHeaders } from 'node:http';
import { userInfo } from 'node:os';
import { HowdahError } from '#base';
import { Exchange } from './exchange.ts';
import { encodePath, WEBHDFS_PREFIX } from './protocol.ts';
import type { Subject } from './remote-faults.ts';

const DEFAULT_PORTS = { webhdfs: 9870, swebhdfs: 9871 };
const UPLOAD_HEADERS = { 'Content-Type': 'application/octet-stream', Expect: '100-continue' };

export type WebHdfsScheme = keyof typeof DEFAULT_PORTS;
export type Query = Record<string, string | number | boolean | undefined>;

/** The HTTP method and the operation. */
export type Action = `${'GET' | 'PUT' | 'POST' | 'DELETE'} ${Uppercase<string>}`;

export function isWebHdfsScheme(scheme: string | undefined): scheme is WebHdfsScheme {
  return scheme !== undefined && Object.hasOwn(DEFAULT_PORTS, scheme);
}

/** Who we are to a server, unless its address names a user, and whom we trust. A job passes these on to its tasks. */
export function webHdfsEnvironment(): Record<
  'HADOOP_USER_NAME' | 'HOWDAH_WEBHDFS_TOKEN' | 'HOWDAH_WEBHDFS_CA',
  string
> {
  const { HADOOP_USER_NAME, HOWDAH_WEBHDFS_TOKEN = '', HOWDAH_WEBHDFS_CA = '' } = process.env;
  return { HADOOP_USER_NAME: HADOOP_USER_NAME || userInfo().username, HOWDAH_WEBHDFS_TOKEN, HOWDAH_WEBHDFS_CA };
}

/** A WebHDFS server, and the user that we are there. */
export class Endpoint {
  readonly uri: string;
  readonly user: string;
  private readonly origin: string;
  private readonly token: string;
  private readonly ca: string | undefined;

  /** `authority` is `[USER@]HOST[:PORT]`. */
  constructor(scheme: WebHdfsScheme, authority: string) {
    const [, user, host, port = DEFAULT_PORTS[scheme]] =
      /^(?:([^@:]+)@)?([\w.-]+|\[[\da-f:]+\])(?::(\d+))?$/i.exec(authority) ?? [];
    const origin = `${scheme === 'swebhdfs' ? 'https' : 'http'}://${host}:${port}`;
    if (host === undefined || !URL.canParse(origin)) {
      throw new HowdahError('INVALID_ARGUMENT', `A WebHDFS address is written ${scheme}://[USER@]HOST[:PORT]/PATH.`);
    }
    const environment = webHdfsEnvironment();
    this.uri = `${scheme}://${user === undefined ? '' : `${user}@`}${host.toLowerCase()}:${port}`;
    this.user = user ?? environment.HADOOP_USER_NAME;
    this.origin = new URL(origin).origin;
    this.ca = environment.HOWDAH_WEBHDFS_CA || undefined;
    // It never crosses a network in the clear.
    this.token = scheme === 'swebhdfs' ? environment.HOWDAH_WEBHDFS_TOKEN : '';
  }

  subject(path: string): Subject {
    return { path, uri: this.uri + path };
  }

  /** For an operation whose answer is JSON. */
  async ask<Answer extends object>(action: Action, path: string, query?: Query): Promise<Answer> {
    const exchange = await this.fetch(action, path, query);
    const text = await exchange.text();
    try {
      return JSON.parse(text) as Answer;
    } catch {
      throw exchange.fault('Its answer is not JSON');
    }
  }

  /** For an operation whose answer says nothing more than that it is done. */
  async tell(action: Action, path: string, query?: Query): Promise<void> {
    await (await this.fetch(action, path, query)).text();
  }

  /** Follows a redirect if there is one, and resolves when the answer's body can be read. */
  async fetch(action: Action, path: string, query?: Query): Promise<Exchange> {
    const { exchange, next } = await this.firstHop(action, path, query);
    if (!next) return exchange;
    const second = await this.begin(action, next, path);
    second.request.end();
    if ((await second.answer()).statusCode === 200) return second;
    second.request.destroy();
    throw second.fault('It redirects more than once');
  }

  /** Resolves to the request that takes the bytes. */
  async upload(action: Action, path: string, query?: Query): Promise<Exchange> {
    const { exchange, next } = await this.firstHop(action, path, query);
    if (next) return this.begin(action, next, path, UPLOAD_HEADERS);
    exchange.request.destroy();
    throw exchange.fault('It did not say where to send the file');
  }

  private async firstHop(action: Action, path: string, query: Query = {}): Promise<{ exchange: Exchange; next?: URL }> {
    const url = new URL(this.origin + WEBHDFS_PREFIX + encodePath(path));
    for (const [name, value] of Object.entries({ op: action.split(' ')[1], 'user.name': this.user, ...query })) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const exchange = await this.begin(action, url, path);
    exchange.request.end();
    const { statusCode, headers } = await exchange.answer();
    if (statusCode === 200) return { exchange };
    await exchange.text();
    const next = statusCode === 307 && URL.canParse(headers.location ?? '') ? new URL(headers.location!) : undefined;
    if (next?.protocol === 'https:' || next?.protocol === url.protocol) return { exchange, next };
    throw exchange.fault(statusCode === 307 ? 'It redirects to no safe address' : `It answered ${statusCode}`);
  }

  private begin(action: Action, url: URL, path: string, headers: OutgoingHttpHeaders = {}): Promise<Exchange> {
    const proof = this.token !== '' && url.origin === this.origin ? { Authorization: `Bearer ${this.token}` } : {};
    const options = { method: action.split(' ')[0], headers: { ...headers, ...proof }, ca: this.ca };
    return Exchange.begin(url, options, this.subject(path));
  }
}
