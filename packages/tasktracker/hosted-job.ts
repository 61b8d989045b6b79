import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { FileSystem } from '#client';
import { Settings } from '#config';
import { required, type proto } from '#rpc';
import type { ArchiveCache } from './archive-cache.ts';
import { MapOutputs } from './map-outputs.ts';
import { removeTree } from './remove-tree.ts';
import { localize } from './shipped-files.ts';
import type { TaskAccount } from './task-account.ts';

/** What a tracker holds for one job, all of it under one directory. */
export class HostedJob {
  readonly id: string;
  readonly user: string;
  readonly spec: proto.JobSpec;
  readonly settings: Settings;
  readonly directory: string;
  readonly filesDirectory: string;
  readonly lastingDirectory: string;
  readonly mapOutputs = new MapOutputs();
  private localized: Promise<void> | undefined;

  constructor({ jobId, user, spec }: proto.JobBriefing, jobsDirectory: string) {
    this.id = jobId;
    this.user = user;
    this.spec = required(spec, 'spec');
    this.settings = new Settings(this.spec.properties);
    this.directory = join(jobsDirectory, jobId);
    this.filesDirectory = join(this.directory, 'files');
    this.lastingDirectory = join(this.directory, 'lasting');
  }

  /** The first attempt fetches the files for all. If that fails, a later one tries again. */
  localize(fs: FileSystem, archives: ArchiveCache, account: TaskAccount): Promise<void> {
    const prepare = async (): Promise<void> => {
      await localize(this, fs, archives, account);
      await mkdir(this.lastingDirectory, { recursive: true, mode: 0o700 });
      await account.handOver(this.lastingDirectory);
    };
    this.localized ??= prepare().catch((error: unknown) => {
      this.localized = undefined;
      throw error;
    });
    return this.localized;
  }

  async releaseMapOutputs(): Promise<void> {
    await Promise.all(this.mapOutputs.clear().map(removeTree));
  }
}
