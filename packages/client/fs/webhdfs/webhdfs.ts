import { posix } from 'node:path';
import { hasCode, HowdahError } from '#base';
import type { ContentSummary } from '../../dfs/dfs.ts';
import { evenBlocks, type FileChecksum } from '../file-checksum.ts';
import type { CreateOptions, FileReader, FileStatus, FileSystem, FileWriter, RenameOptions } from '../file-system.ts';
import { sortedByPath } from '../path-order.ts';
import { decodeXattrValue } from '../xattr-values.ts';
import type { Endpoint } from './endpoint.ts';
import { fromWebHdfsStatus, type WebHdfsStatus, type WebHdfsSummary } from './protocol.ts';
import { faultAt } from './remote-faults.ts';
import { Upload } from './upload.ts';

type Verdict = { boolean: boolean };

/**
 * Another cluster's files, over HTTP. The protocol carries no checksums, so unlike the cluster's reads these are only
 * as sound as TCP or TLS makes them, until they are compared with `checksum`.
 */
export class WebHdfs implements FileSystem {
  readonly uri: string;
  readonly workingDirectory: string;

  constructor(private readonly server: Endpoint) {
    this.uri = server.uri;
    this.workingDirectory = `/user/${server.user}`;
  }

  async stat(path: string): Promise<FileStatus | undefined> {
    const absolute = this.resolve(path);
    try {
      const answer = await this.server.ask<{ FileStatus: WebHdfsStatus }>('GET GETFILESTATUS', absolute);
      return fromWebHdfsStatus(absolute, answer.FileStatus);
    } catch (error) {
      if (hasCode(error, 'NOT_FOUND', 'NOT_A_DIRECTORY')) return undefined;
      throw error;
    }
  }

  /** In one answer, since an old Hadoop has no pages. */
  async *list(path: string): AsyncGenerator<FileStatus> {
    const directory = this.resolve(path);
    const answer = await this.server.ask<{ FileStatuses: { FileStatus: WebHdfsStatus[] } }>(
      'GET LISTSTATUS',
      directory,
    );
    const children = answer.FileStatuses.FileStatus.map((entry) => {
      const name = entry.pathSuffix;
      if (name === '') throw faultAt('NOT_A_DIRECTORY', this.server.subject(directory));
      // A copy would follow such a name out of its target.
      if (/^\.\.?$|\//.test(name))
        throw this.fault('BAD_INPUT', directory, `It lists the name ${JSON.stringify(name)}`);
      return fromWebHdfsStatus(posix.join(directory, name), entry);
    });
    // Hadoop compares bytes as signed numbers.
    yield* sortedByPath(children);
  }

  /** The server always makes parents and accepts a directory that exists, so those checks are not atomic here. */
  async mkdir(path: string, { recursive, mode }: { recursive?: boolean; mode?: number } = {}): Promise<void> {
    const absolute = this.resolve(path);
    if (!recursive) {
      await this.requireAbsent(absolute);
      await this.existing(posix.dirname(absolute));
    }
    await this.server.tell('PUT MKDIRS', absolute, { permission: mode?.toString(8) });
  }

  async rename(source: string, target: string, { replace }: RenameOptions = {}): Promise<void> {
    if (replace === 'tree') throw this.fault('UNSUPPORTED', target, 'WebHDFS cannot replace a tree in one step');
    const query = { destination: this.resolve(target), renameoptions: replace ? 'OVERWRITE' : 'NONE' };
    await this.server.tell('PUT RENAME', this.resolve(source), query);
  }

  async remove(path: string, { recursive = false }: { recursive?: boolean } = {}): Promise<void> {
    const absolute = this.resolve(path);
    const { boolean: isDone } = await this.server.ask<Verdict>('DELETE DELETE', absolute, { recursive });
    if (!isDone) throw faultAt('NOT_FOUND', this.server.subject(absolute));
  }

  /** Returns where it went, or `undefined` if nothing was moved because the server keeps no trash or the path is in it. */
  async moveToTrash(path: string): Promise<string | undefined> {
    const absolute = this.resolve(path);
    if (!(await this.keepsTrash())) return undefined;
    const { Path: trash } = await this.server.ask<{ Path: string }>('GET GETTRASHROOT', absolute);
    if (`${absolute}/`.startsWith(`${trash}/`)) return undefined;
    const usual = posix.join(trash, 'Current', absolute);
    await this.mkdir(posix.dirname(usual), { recursive: true, mode: 0o700 });
    const place = (await this.stat(usual)) ? `${usual}${Date.now()}` : usual;
    await this.rename(absolute, place);
    return place;
  }

  /** The reader's blocks are what the block size implies: the server may have some that are shorter. */
  async open(path: string): Promise<FileReader> {
    const status = await this.existing(this.resolve(path));
    if (status.isDirectory) throw faultAt('IS_A_DIRECTORY', this.server.subject(status.path));
    const read = (start = 0, end = Infinity): AsyncIterable<Buffer> =>
      this.read(status.path, start, Math.min(end, status.length));
    return { status, blocks: evenBlocks(status), read };
  }

  async create(path: string, options: CreateOptions = {}): Promise<FileWriter> {
    const absolute = this.resolve(path);
    const { overwrite = false, parents = false, mode, replication, blockSize: blocksize } = options;
    // Hadoop would say so only once it has been sent the file.
    if (!overwrite) await this.requireAbsent(absolute);
    const query = { overwrite, createparent: parents, permission: mode?.toString(8), replication, blocksize };
    return Upload.begin(await this.server.upload('PUT CREATE', absolute, query), () => this.remove(absolute));
  }

  async append(path: string): Promise<FileWriter> {
    return Upload.begin(await this.server.upload('POST APPEND', this.resolve(path)), async () => undefined);
  }

  /** Hadoop may take a moment longer to cut the last block. */
  truncate(path: string, length: number): Promise<void> {
    return this.server.tell('POST TRUNCATE', this.resolve(path), { newlength: length });
  }

  async concat(target: string, sources: readonly string[]): Promise<void> {
    const paths = sources.map((source) => this.resolve(source));
    const withComma = paths.find((path) => path.includes(','));
    if (withComma) throw this.fault('UNSUPPORTED', withComma, 'WebHDFS cannot join a file with a comma in its path');
    await this.server.tell('POST CONCAT', this.resolve(target), { sources: paths.join() });
  }

  setReplication(path: string, replication: number): Promise<void> {
    return this.server.tell('PUT SETREPLICATION', this.resolve(path), { replication });
  }

  setPermission(path: string, mode: number): Promise<void> {
    return this.server.tell('PUT SETPERMISSION', this.resolve(path), { permission: mode.toString(8) });
  }

  setOwner(path: string, { owner, group }: { owner?: string; group?: string }): Promise<void> {
    return this.server.tell('PUT SETOWNER', this.resolve(path), { owner, group });
  }

  setTimes(path: string, { modifiedMs, accessedMs }: { modifiedMs?: number; accessedMs?: number }): Promise<void> {
    return this.server.tell('PUT SETTIMES', this.resolve(path), {
      modificationtime: modifiedMs,
      accesstime: accessedMs,
    });
  }

  async getXattrs(path: string): Promise<Map<string, Buffer>> {
    type Answer = { XAttrs: { name: string; value: string | null }[] | null };
    const { XAttrs } = await this.server.ask<Answer>('GET GETXATTRS', this.resolve(path), { encoding: 'hex' });
    return new Map(XAttrs?.map(({ name, value }) => [name, decodeXattrValue(value ?? '')]));
  }

  setXattr(path: string, name: string, value: Buffer): Promise<void> {
    const query = { 'xattr.name': name, 'xattr.value': `0x${value.toString('hex')}`, flag: 'CREATE,REPLACE' };
    return this.server.tell('PUT SETXATTR', this.resolve(path), query);
  }

  removeXattr(path: string, name: string): Promise<void> {
    return this.server.tell('PUT REMOVEXATTR', this.resolve(path), { 'xattr.name': name });
  }

  /** Worked out by the server, in the mode MD5MD5CRC. */
  async checksum(path: string): Promise<FileChecksum> {
    type Answer = { FileChecksum: { algorithm: string; bytes: string; length: number } };
    const { algorithm, bytes, length } = (await this.server.ask<Answer>('GET GETFILECHECKSUM', this.resolve(path)))
      .FileChecksum;
    return { algorithm, bytes: Buffer.from(bytes, 'hex').subarray(0, length) };
  }

  async contentSummary(path: string): Promise<ContentSummary> {
    const answer = await this.server.ask<{ ContentSummary: WebHdfsSummary }>(
      'GET GETCONTENTSUMMARY',
      this.resolve(path),
    );
    const { fileCount: files, directoryCount: directories, length, spaceConsumed } = answer.ContentSummary;
    const { quota, spaceQuota } = answer.ContentSummary;
    const ifSet = (limit: number): number | undefined => (limit < 0 ? undefined : limit);
    return { files, directories, length, spaceConsumed, nameQuota: ifSet(quota), spaceQuota: ifSet(spaceQuota) };
  }

  async capacity(): Promise<{ capacity: number; used: number; remaining: number }> {
    type Answer = { FsStatus: { capacity: number; used: number; remaining: number } };
    return (await this.server.ask<Answer>('GET GETSTATUS', '/')).FsStatus;
  }

  /** Fails unless the user has all of `access`, as in `fs.constants`. */
  checkAccess(path: string, access: number): Promise<void> {
    const fsaction = ['r', 'w', 'x'].map((letter, index) => (access & (4 >> index) ? letter : '-')).join('');
    return this.server.tell('GET CHECKACCESS', this.resolve(path), { fsaction });
  }

  private async *read(path: string, start: number, end: number): AsyncGenerator<Buffer> {
    if (start >= end) return;
    let position = start;
    for await (const chunk of (
      await this.server.fetch('GET OPEN', path, { offset: start, length: end - start })
    ).body()) {
      if ((position += chunk.length) > end) break;
      yield chunk;
    }
    if (position !== end) throw this.fault('BAD_STATE', path, 'Its length changed while it was being read');
  }

  /** An old Hadoop does not know the question. */
  private async keepsTrash(): Promise<boolean> {
    try {
      const answer = await this.server.ask<{ FsServerDefaults: { trashInterval: number } }>(
        'GET GETSERVERDEFAULTS',
        '/',
      );
      return answer.FsServerDefaults.trashInterval > 0;
    } catch (error) {
      if (hasCode(error, 'INVALID_ARGUMENT', 'UNSUPPORTED')) return false;
      throw error;
    }
  }

  private async existing(path: string): Promise<FileStatus> {
    const status = await this.stat(path);
    if (!status) throw faultAt('NOT_FOUND', this.server.subject(path));
    return status;
  }

  private async requireAbsent(path: string): Promise<void> {
    if (await this.stat(path)) throw faultAt('ALREADY_EXISTS', this.server.subject(path));
  }

  private fault(code: 'BAD_INPUT' | 'BAD_STATE' | 'UNSUPPORTED', path: string, reason: string): HowdahError {
    return new HowdahError(code, `\`${this.uri}${path}': ${reason}`, { path });
  }

  private resolve(path: string): string {
    return posix.resolve(this.workingDirectory, path);
  }
}
