import { posix } from 'node:path';
import { HowdahError } from '#base';
import type { proto } from '#rpc';
import type { Connection } from '../connection.ts';
import type { CreateOptions, FileSystem, RenameOptions } from '../fs/file-system.ts';
import { BlockLayer, type OpenedFile } from './block-layer.ts';
import { DfsReader } from './dfs-reader.ts';
import { DfsWriter, type WriterOptions } from './dfs-writer.ts';
import { LeaseKeeper } from './lease-keeper.ts';
import { newRequestId } from './namenode-calls.ts';
import { statusAt, type DfsStatus } from './status.ts';

const REPLACES = { file: 'REPLACE_FILE', tree: 'REPLACE_TREE' } as const;
const NO_QUOTA = -1;

export interface ContentSummary {
  files: number;
  /** Counts the directory itself. */
  directories: number;
  length: number;
  /** Counts every copy that was asked for. */
  spaceConsumed: number;
  nameQuota?: number;
  spaceQuota?: number;
}

/** `null` clears a quota, and one that is left out stays as it is. */
export interface Quotas {
  names?: number | null;
  bytes?: number | null;
}

/** The cluster's file system. Calls wait through a restart of the NameNode, and take effect once. */
export class Dfs implements FileSystem {
  readonly uri: string;
  readonly alias: string | undefined;
  readonly workingDirectory: string;
  private readonly leases: LeaseKeeper;

  /** `requestId` is for a caller that may repeat a change itself, and so has to name it. */
  constructor(
    private readonly connection: Connection,
    private readonly layer = new BlockLayer(connection),
    private readonly requestId = newRequestId,
  ) {
    this.uri = connection.addresses.fileSystemUri;
    this.alias = connection.addresses.fileSystemAlias;
    this.workingDirectory = `/user/${connection.user}`;
    this.leases = new LeaseKeeper(connection);
  }

  async stat(path: string): Promise<DfsStatus | undefined> {
    const absolute = this.resolve(path);
    const { status } = await this.layer.call('Stat', { path: absolute });
    return status ? statusAt(absolute, status) : undefined;
  }

  async *list(path: string): AsyncGenerator<DfsStatus> {
    const directory = this.resolve(path);
    const prefix = directory === '/' ? '/' : `${directory}/`;
    for (let startAfter = ''; ;) {
      const { entries, remaining } = await this.layer.call('List', { path: directory, startAfter });
      for (const entry of entries) yield statusAt(prefix + entry.name, entry);
      if (remaining === 0) return;
      startAfter = entries.at(-1)!.name;
    }
  }

  async mkdir(path: string, { recursive, mode }: { recursive?: boolean; mode?: number } = {}): Promise<void> {
    await this.layer.call('Mkdir', { ...this.change(path), recursive, mode: mode ?? this.masked(0o777) });
  }

  /** With `intoDirectory`, a target that is a directory receives the source, as with `mv`. */
  async rename(
    source: string,
    target: string,
    options: RenameOptions & { intoDirectory?: boolean } = {},
  ): Promise<void> {
    const { replace, intoDirectory } = options;
    await this.layer.call('Rename', {
      requestId: this.requestId(),
      source: this.resolve(source),
      target: this.resolve(target),
      replaces: replace ? REPLACES[replace] : 'REPLACE_NOTHING',
      intoDirectory,
    });
  }

  async remove(path: string, { recursive }: { recursive?: boolean } = {}): Promise<void> {
    await this.layer.call('Remove', { ...this.change(path), recursive });
  }

  /** Returns where it went, or `undefined` if nothing was moved because the trash is off or the path is in it. */
  async moveToTrash(path: string): Promise<string | undefined> {
    return (await this.layer.call('MoveToTrash', this.change(path))).path || undefined;
  }

  /** Deletes what has been in the user's trash for long enough, or with `immediately` all of it. */
  async expunge({ immediately }: { immediately?: boolean } = {}): Promise<void> {
    await this.layer.call('Expunge', { requestId: this.requestId(), immediately });
  }

  async open(path: string): Promise<DfsReader> {
    const { status, blocks } = await this.layer.locate(this.resolve(path));
    return new DfsReader(this.layer, status, blocks);
  }

  async create(path: string, options: CreateOptions = {}): Promise<DfsWriter> {
    const { settings } = this.connection;
    const opened = await this.layer.create({
      path: this.resolve(path),
      holder: this.leases.holder,
      overwrite: options.overwrite,
      parents: options.parents,
      mode: options.mode ?? this.masked(0o666),
      replication: wholeNumber('replication', options.replication ?? settings.get('replication')),
      blockSize: wholeNumber('block size', options.blockSize ?? settings.get('blockSize')),
      allocate: true,
    });
    return this.writerOf(opened, { appending: false, uncached: options.uncached });
  }

  /** `newBlock` leaves a short last block as it is. */
  async append(path: string, { newBlock }: { newBlock?: boolean } = {}): Promise<DfsWriter> {
    const opened = await this.layer.append({ path: this.resolve(path), holder: this.leases.holder, newBlock });
    return this.writerOf(opened, { appending: true });
  }

  async readFile(path: string): Promise<Buffer> {
    const reader = await this.open(path);
    return reader.readAt(0, reader.status.length);
  }

  async writeFile(path: string, content: string | Buffer, options?: CreateOptions): Promise<void> {
    const writer = await this.create(path, options);
    try {
      await writer.write(typeof content === 'string' ? Buffer.from(content) : content);
      await writer.close();
    } catch (error) {
      await writer.abort();
      throw error;
    }
  }

  /** Resolves when the file has its new length, and can be appended to. */
  async truncate(path: string, length: number): Promise<void> {
    const file = await this.layer.call('Truncate', { ...this.change(path), length: wholeNumber('length', length) });
    await this.layer.call('AwaitClosed', file);
  }

  /** Moves the blocks of `sources` to the end of `target`, and removes them, all in one step. */
  async concat(target: string, sources: readonly string[]): Promise<void> {
    await this.layer.call('Concat', {
      requestId: this.requestId(),
      target: this.resolve(target),
      sources: sources.map((source) => this.resolve(source)),
    });
  }

  /** Takes a file from its writer and closes it, with every byte that was flushed. */
  async recoverLease(path: string): Promise<void> {
    await this.layer.call('AwaitClosed', await this.layer.call('RecoverLease', this.change(path)));
  }

  /** Copies are added or dropped in the background. */
  async setReplication(path: string, replication: number): Promise<void> {
    await this.setAttributes(path, { replication: wholeNumber('replication', replication) });
  }

  setPermission(path: string, mode: number): Promise<void> {
    return this.setAttributes(path, { mode });
  }

  setOwner(path: string, { owner, group }: { owner?: string; group?: string }): Promise<void> {
    return this.setAttributes(path, { owner, group });
  }

  setTimes(path: string, { modifiedMs, accessedMs }: { modifiedMs?: number; accessedMs?: number }): Promise<void> {
    return this.setAttributes(path, { modifiedMs, accessedMs });
  }

  async setQuota(path: string, { names, bytes }: Quotas): Promise<void> {
    const encode = (quota: number | null | undefined): number | undefined =>
      quota === null ? NO_QUOTA : quota && wholeNumber('quota', quota);
    await this.setAttributes(path, { nameQuota: encode(names), spaceQuota: encode(bytes) });
  }

  /** Those that the user may see. Names start with `user.`, or for a superuser with `trusted.`. */
  async getXattrs(path: string): Promise<Map<string, Buffer>> {
    const { xattrs } = await this.layer.call('GetXattrs', { path: this.resolve(path) });
    return new Map(xattrs.map(({ name, value }) => [name, value]));
  }

  /** `only` makes it an error if the attribute is already there (`create`), or is not (`replace`). */
  async setXattr(path: string, name: string, value: Buffer, only?: 'create' | 'replace'): Promise<void> {
    const conditions = { mustCreate: only === 'create', mustReplace: only === 'replace' };
    await this.layer.call('SetXattr', { ...this.change(path), name, value, ...conditions });
  }

  async removeXattr(path: string, name: string): Promise<void> {
    await this.layer.call('SetXattr', { ...this.change(path), name, mustReplace: true });
  }

  async contentSummary(path: string): Promise<ContentSummary> {
    const summary = await this.layer.call('Summarize', { path: this.resolve(path) });
    const { files, directories, length, spaceConsumed, nameQuota, spaceQuota } = summary;
    return { files, directories, length, spaceConsumed, nameQuota, spaceQuota };
  }

  /** In bytes, over all live DataNodes. */
  capacity(): Promise<proto.StorageCapacity> {
    return this.layer.call('GetCapacity', {});
  }

  /** The last hour's throughput, and the repair under way. */
  activity(): Promise<proto.StorageActivity> {
    return this.layer.call('GetActivity', {});
  }

  /** Fails unless the user has all of `access`: 4 for read, 2 for write and 1 for execute, as in `fs.constants`. */
  async checkAccess(path: string, access: number): Promise<void> {
    await this.layer.call('CheckAccess', { path: this.resolve(path), access });
  }

  private async setAttributes(path: string, attributes: proto.SetAttributesRequestInit): Promise<void> {
    await this.layer.call('SetAttributes', { ...this.change(path), ...attributes });
  }

  private writerOf(opened: OpenedFile, options: Omit<WriterOptions, 'onEnd'>): DfsWriter {
    this.leases.hold();
    return new DfsWriter(this.layer, opened, { ...options, onEnd: () => this.leases.release() });
  }

  private change(path: string): { requestId: string; path: string } {
    return { requestId: this.requestId(), path: this.resolve(path) };
  }

  /** The absolute, normalized form of a path. */
  resolve(path: string): string {
    // It would resolve to the working directory, which is not what a script with an unset variable means.
    if (path === '') throw new HowdahError('INVALID_ARGUMENT', 'A path cannot be empty.');
    return posix.resolve(this.workingDirectory, path);
  }

  private masked(mode: number): number {
    return mode & ~this.connection.settings.get('umask');
  }
}

/** The wire would round or wrap anything else without a word. */
function wholeNumber(what: string, value: number): number {
  if (Number.isSafeInteger(value) && value >= 0) return value;
  throw new HowdahError('INVALID_ARGUMENT', `The ${what} is ${value}, but must be a whole number of at least 0.`);
}
