import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { hasCode, HowdahError, MIB, pathError } from '#base';
import type { CreateOptions, FileReader, FileStatus, FileWriter, Location } from '#client';
import { refusal, uriOf, type Item, type Target } from '../shell/item.ts';
import { isCluster } from '../shell/metadata.ts';
import { Staging } from '../shell/staging.ts';
import { haveSameContent } from './compare.ts';
import type { CopyRules } from './options.ts';

const TRIES = 3;
const RETRY_PAUSE_MS = 500;
/** Small files mostly wait for round trips and syncs, which many can share. Large ones go one by one. */
const SMALL_FILES_AT_ONCE = 16;
const SMALL_FILE_BYTES = MIB;

export interface FileCopy {
  source: Location;
  /** As it was listed. */
  length: number;
  target: Location;
}

export interface Outcome {
  kind: 'Copied' | 'Skipped' | 'Failed';
  sourceUri: string;
  targetUri: string;
  reason?: string;
}

/** Where a copier tells of its work. */
export interface Recorder {
  count(name: string, amount: number): void;
  note(outcome: Outcome): void;
}

/** Copies files, each whole or not at all. Running it again on the same files is safe. */
export class Copier {
  /** When the bytes so far would have been sent, at the allowed rate. */
  private dueMs = 0;

  constructor(
    private readonly rules: CopyRules,
    private readonly recorder: Recorder,
  ) {}

  /** After a failure that is not to be ignored, it lets the copies under way end, and begins no more. */
  async copyAll(copies: readonly FileCopy[]): Promise<void> {
    const isSmall = ({ length }: FileCopy): boolean => length <= SMALL_FILE_BYTES;
    const faults: unknown[] = [];
    const attempt = async (copy: FileCopy): Promise<unknown> =>
      faults.length === 0 && this.copyOrNote(copy).catch((error: unknown) => faults.push(error));
    await pMap(copies.filter(isSmall), attempt, { concurrency: SMALL_FILES_AT_ONCE });
    for (const copy of copies) if (!isSmall(copy)) await attempt(copy);
    if (faults.length > 0) throw faults[0];
  }

  private async copyOrNote(copy: FileCopy): Promise<void> {
    const [sourceUri, targetUri] = [uriOf(copy.source), uriOf(copy.target)];
    const outcome: Outcome = { kind: 'Failed', sourceUri, targetUri };
    try {
      outcome.kind = await withRetries(() => this.bringUpToDate(copy));
    } catch (error) {
      if (!(error instanceof HowdahError)) throw error;
      const message = `Cannot copy ${sourceUri} to ${targetUri}: ${error.message}`;
      if (!this.rules.ignoresFailures) throw new HowdahError(error.code, message, { cause: error });
      outcome.reason = error.message;
    }
    this.recorder.count(`Files ${outcome.kind}`, 1);
    this.recorder.count(`Bytes ${outcome.kind}`, copy.length);
    if (outcome.kind === 'Failed' || this.rules.logged.includes(outcome.kind)) this.recorder.note(outcome);
  }

  private async bringUpToDate({ source: listed, target: location }: FileCopy): Promise<'Copied' | 'Skipped'> {
    const [reader, status] = await Promise.all([listed.fs.open(listed.path), location.fs.stat(location.path)]);
    const source = { ...listed, shown: uriOf(listed), status: reader.status };
    const target = { ...location, shown: uriOf(location), status };
    if (status?.isDirectory) throw pathError('IS_A_DIRECTORY', target.shown);
    if (status && (await this.mayStay(source, reader, target, status))) return 'Skipped';
    if (status?.isSpecial) throw refusal(target, 'Is a link, pipe or device, which a copy would replace');
    await this.copy(source, reader, target);
    return 'Copied';
  }

  private async mayStay(source: Item, reader: FileReader, target: Location, status: FileStatus): Promise<boolean> {
    const { ifExists, checksContent } = this.rules;
    if (ifExists !== 'update') return ifExists === 'keep';
    if (status.length !== source.status.length) return false;
    return checksContent ? this.isCopyOf(source, reader, target) : source.status.modifiedMs <= status.modifiedMs;
  }

  private async copy(source: Item, reader: FileReader, target: Target): Promise<void> {
    const options = createOptions(source, this.rules);
    const [staging, writer] = await Staging.begin(target, (path) => target.fs.create(path, options));
    const staged = { fs: target.fs, path: staging.path };
    try {
      await this.pour(reader, writer);
      if (this.rules.checksContent && !(await this.isCopyOf(source, reader, staged))) {
        const message =
          'The copy differs from its source. Either that is being changed, or bytes were damaged on the way.';
        throw new HowdahError('CORRUPT_DATA', message, { path: source.path });
      }
    } catch (error) {
      await writer.abort();
      await staging.abort();
      throw error;
    }
    await staging.publish({ replace: 'file' });
  }

  private async pour(reader: FileReader, writer: FileWriter): Promise<void> {
    const { bytesPerSecond } = this.rules;
    for await (const chunk of reader.read()) {
      this.recorder.count('Bytes Transferred', chunk.length);
      if (bytesPerSecond) {
        // Some credit for time that has passed keeps the rate up, though timers are late.
        this.dueMs = Math.max(this.dueMs, performance.now() - 100) + (1000 * chunk.length) / bytesPerSecond;
        if (this.dueMs > performance.now()) await sleep(this.dueMs - performance.now());
      }
      await writer.write(chunk);
    }
    await writer.close();
  }

  private async isCopyOf(source: Item, reader: FileReader, { fs, path }: Location): Promise<boolean> {
    const showLife = (): void => this.recorder.count('Bytes Transferred', 0);
    return haveSameContent({ fs: source.fs, reader }, { fs, reader: await fs.open(path) }, showLife);
  }
}

/** The block size is always kept, as on Hadoop, so that the two files have the same checksum. */
export function createOptions({ fs, status }: Item, { preserved }: CopyRules): CreateOptions {
  // What is private is so from the first byte, but we have to be able to finish it.
  const mode = preserved.includes('p') ? status.mode | (status.isDirectory ? 0o700 : 0o600) : undefined;
  if (!isCluster(fs)) return { mode };
  const replication = preserved.includes('r') ? status.replication : 0;
  return { mode, replication: replication || undefined, blockSize: status.blockSize || undefined };
}

async function withRetries<T>(work: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (tries === TRIES || !hasCode(error, 'UNAVAILABLE', 'CORRUPT_DATA', 'WRITE_FAILED')) throw error;
      await sleep(tries * RETRY_PAUSE_MS);
    }
  }
}
