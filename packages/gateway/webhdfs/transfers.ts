// The operations that move a file's bytes.
import { basename } from 'node:path/posix';
import { finished } from 'node:stream/promises';
import { HowdahError } from '#base';
import { Dfs, encodePath, type DfsWriter } from '#client';
import { failToCreate } from '../hadoop-answers.ts';
import { JavaException } from '../java-exceptions.ts';
import { isFirstHop, redirect, statusOf, type Call, type Operations } from './call.ts';
import { stream } from './streaming.ts';

/** An upload holds up to 10 MiB while DataNodes are slow, and a download 2 MiB while its client is. */
const MAX_UPLOADS = 256;
const MAX_DOWNLOADS = 1024;
const HEARING_OUT_MS = 5000;
const CREATE_FLAGS = ['CREATE', 'OVERWRITE', 'SYNC_BLOCK', 'LAZY_PERSIST', 'NO_LOCAL_WRITE', 'SHOULD_REPLICATE'];

export function transferOperations(): Operations {
  const uploading = atMost(MAX_UPLOADS, 'uploads');
  const downloading = atMost(MAX_DOWNLOADS, 'downloads');
  return {
    'GET OPEN': (call) => downloading(() => open(call)),
    'PUT CREATE': (call) => uploading(() => create(call)),
    'POST APPEND': (call) => uploading(() => append(call)),
  };
}

/** It refuses rather than waits, since one client may hold many files open and need them all to go on. */
function atMost(limit: number, what: string): (work: () => Promise<Response>) => Promise<Response> {
  let running = 0;
  return (work) => {
    if (running >= limit) throw new HowdahError('LIMIT_EXCEEDED', `This gateway is at its limit of ${limit} ${what}.`);
    running++;
    return work().finally(() => running--);
  };
}

/** The first hop checks all it can, since fsspec would take an error from the second for the file's content. */
async function open(call: Call): Promise<Response> {
  const { dfs, path, parameters, http } = call;
  const offset = parameters.integer('offset', 0) ?? 0;
  const length = parameters.integer('length', 0) ?? Infinity;
  const reader = await dfs.open(path);
  const fileLength = reader.status.length;
  if (offset > fileLength) {
    const message = `Offset=${offset} out of the range [0, ${fileLength}); OPEN, path=${path}`;
    throw new JavaException('java.io.EOFException', message);
  }
  if (isFirstHop(call)) return redirect(call);

  const size = Math.min(length, fileLength - offset);
  // With no validator on our answers, a client's If-Range can never hold.
  const range = http.req.header('If-Range') ? undefined : rangeOf(http.req.header('Range'), size);
  const [start, end] = range ?? [0, size];
  if (range && start >= end) return http.body(null, 416, { 'Content-Range': `bytes */${size}` });
  const headers = {
    // A stored file is someone's content, which a browser must not show as a page of ours.
    'Content-Type': 'application/octet-stream',
    'Content-Disposition': `attachment; filename*=UTF-8''${encodePath(basename(path)).replace(/['()*]/g, escape)}`,
    'Content-Length': end - start,
    'Accept-Ranges': 'bytes',
    ...(range && { 'Content-Range': `bytes ${start}-${end - 1}/${size}` }),
  };
  return stream(http, range ? 206 : 200, headers, reader.read(offset + start, offset + end));
}

/** One range of bytes, with an exclusive end. HTTP lets a server pass over any other kind. */
function rangeOf(header: string | undefined, size: number): [start: number, end: number] | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(header ?? '') ?? [];
  if (first) return [Number(first), Math.min(size, last ? Number(last) + 1 : size)];
  return last ? [Math.max(0, size - Number(last)), size] : undefined;
}

async function create(call: Call): Promise<Response> {
  const { path, parameters, http } = call;
  const options = {
    overwrite: parameters.flag('overwrite') || parameters.options('createflag', CREATE_FLAGS)?.has('OVERWRITE'),
    parents: parameters.flag('createparent') ?? true,
    mode: parameters.mode('permission'),
    replication: parameters.integer('replication', 1),
    blockSize: parameters.integer('blocksize', 1),
  };
  if (isFirstHop(call)) return redirect(call);
  const dfs = withOwnLease(call);
  await receive(call, dfs.create(path, options));
  return http.body(null, 201, { Location: dfs.uri + encodePath(path), 'Content-Length': '0' });
}

async function append(call: Call): Promise<Response> {
  if (isFirstHop(call)) return statusOf(call).then(() => redirect(call));
  await receive(call, withOwnLease(call).append(call.path));
  return call.http.body(null, 200, { 'Content-Length': '0' });
}

/** Otherwise the user's other uploads would keep alive the lease of one that broke off while the NameNode was down. */
function withOwnLease({ connection, layer }: Call): Dfs {
  return new Dfs(connection, layer);
}

/** Closes the file only if the body has come to its proper end. Node's iterator fails on any other. */
async function receive({ http }: Call, opening: Promise<DfsWriter>): Promise<void> {
  const { incoming, outgoing } = http.env;
  const asksFirst = incoming.headers.expect !== undefined;
  let writer: DfsWriter | undefined;
  try {
    writer = await opening.catch(failToCreate);
    if (asksFirst) outgoing.writeContinue();
    for await (const chunk of incoming.iterator({ destroyOnReturn: false })) await writer.write(chunk as Buffer);
    await writer.close();
  } catch (error) {
    await writer?.abort();
    // Most clients read no answer until they have sent everything, and would see only a broken pipe.
    if (writer || !asksFirst) {
      await finished(incoming.resume(), { signal: AbortSignal.timeout(HEARING_OUT_MS) }).catch(() => undefined);
    }
    throw error;
  }
}
