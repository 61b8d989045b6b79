import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { errnoOf, HowdahError, messageOf } from '#base';
import type { proto } from '#rpc';
import { removeTree } from './remove-tree.ts';
import type { TaskAccount } from './task-account.ts';
import { unpack } from './unpack.ts';

const MAX_ARCHIVES = 100;

interface Cached {
  user: string;
  directory: string;
  unpacked: Promise<void>;
  bytes: number;
  jobIds: Set<string>;
}

/** Unpacked archives, kept between jobs so that a packed environment is unpacked once on each host. */
export class ArchiveCache {
  /** Least recently used first. Users do not share entries, since the key is the submitter's word. */
  private readonly entries = new Map<string, Cached>();

  constructor(
    private readonly root: string,
    private readonly maxBytes: number,
  ) {}

  /** The archive's directory, which stays until the job is released. `download` is called only if it is not here yet. */
  async acquire(
    job: { id: string; user: string },
    file: proto.ShippedFile,
    download: (to: string) => Promise<void>,
    account: TaskAccount,
  ): Promise<string> {
    const key = JSON.stringify([job.user, file.archiveFormat, file.archiveKey]);
    const cached = this.entries.get(key) ?? this.add(key, job.user, file, download, account);
    this.entries.delete(key);
    this.entries.set(key, cached);
    cached.jobIds.add(job.id);
    await cached.unpacked;
    return cached.directory;
  }

  async release(jobId: string): Promise<void> {
    let bytes = 0;
    const evicted: string[] = [];
    for (const [rank, [key, cached]] of [...this.entries].reverse().entries()) {
      cached.jobIds.delete(jobId);
      bytes += cached.bytes;
      if (cached.jobIds.size > 0 || (bytes <= this.maxBytes && rank < MAX_ARCHIVES)) continue;
      this.entries.delete(key);
      evicted.push(cached.directory);
    }
    await Promise.all(evicted.map(removeTree));
  }

  /** For a user who has no job here. */
  async forget(user: string): Promise<void> {
    const theirs = [...this.entries].filter(([, cached]) => cached.user === user);
    for (const [key] of theirs) this.entries.delete(key);
    await Promise.all(theirs.map(([, { directory }]) => removeTree(directory)));
  }

  private add(
    key: string,
    user: string,
    { name, archiveFormat }: proto.ShippedFile,
    download: (to: string) => Promise<void>,
    account: TaskAccount,
  ): Cached {
    const directory = join(this.root, randomUUID());
    const packed = `${directory}.packed`;
    const fill = async (): Promise<void> => {
      await mkdir(directory, { recursive: true, mode: 0o700 });
      await download(packed);
      cached.bytes = await unpack(packed, archiveFormat, directory, this.maxBytes).catch((cause: unknown) => {
        if (errnoOf(cause) === 'ENOSPC') throw cause;
        throw new HowdahError('BAD_INPUT', `The archive ${name} cannot be unpacked. ${messageOf(cause)}`, { cause });
      });
      await account.handOver(directory);
    };
    const forget = async (error: unknown): Promise<never> => {
      this.entries.delete(key);
      await removeTree(directory);
      throw error;
    };
    const cached: Cached = {
      user,
      directory,
      bytes: 0,
      jobIds: new Set(),
      unpacked: fill()
        .catch(forget)
        .finally(() => rm(packed, { force: true })),
    };
    return cached;
  }
}
