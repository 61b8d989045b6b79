import { join } from 'node:path/posix';
import type { Clock } from '#base';
import { glob, JAVA_STAGING, type FileSystem } from '#client';

const HOUR_MS = 3_600_000;
/** Longer than any upload takes. */
const ABANDONED_AFTER_MS = 24 * HOUR_MS;

/** Removes the files of submitters who died between uploading them and submitting their job. */
export class UploadSweeper {
  /** Not at once, since the NameNode may still be starting. */
  private dueMs = 60_000;

  constructor(
    private readonly clock: Clock,
    private readonly isInUse: (directory: string) => boolean,
  ) {}

  /** `homes` gives the file system as each user who has submitted jobs sees it. */
  async sweepIfDue(homes: () => FileSystem[]): Promise<void> {
    if (this.clock.monotonicMs() < this.dueMs) return;
    this.dueMs = this.clock.monotonicMs() + HOUR_MS;
    for (const fs of homes()) {
      for (const { path, modifiedMs } of await glob(
        fs,
        join(fs.workingDirectory, `{.howdah-upload-*,${JAVA_STAGING}/job_*}`),
      )) {
        const isAbandoned = this.clock.wallMs() - modifiedMs > ABANDONED_AFTER_MS && !this.isInUse(path);
        if (isAbandoned) await fs.remove(path, { recursive: true });
      }
    }
  }
}
