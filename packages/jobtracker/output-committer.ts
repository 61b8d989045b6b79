import { basename, dirname, join } from 'node:path/posix';
import pMap from 'p-map';
import { hasCode, HowdahError } from '#base';
import type { FileSystem } from '#client';
import { Settings } from '#config';
import type { proto } from '#rpc';
import type { Winners } from './core/effects.ts';
import { Staging } from './core/staging.ts';

const MOVES_AT_ONCE = 16;
const BAD_RECORDS = '_bad';

/** Remembers, across a crash, which directory was about to be published. */
export interface PublishIntent {
  load(): Promise<number | undefined>;
  save(inodeId: number): Promise<void>;
}

/** Turns the winning attempts' files into a job's output. Every method can be repeated after a crash at any point. */
export class OutputCommitter {
  readonly staging: Staging;

  constructor(
    private readonly fs: FileSystem,
    jobId: string,
    private readonly spec: proto.JobSpec,
  ) {
    this.staging = new Staging(jobId, spec.output);
  }

  /** Making the staging directory now reports an output that cannot be written before any task has run. */
  async begin(): Promise<void> {
    if (!this.spec.java) await this.fs.mkdir(this.staging.root, { recursive: true });
  }

  async commitStep(step: number, winners: Winners, intent: PublishIntent): Promise<void> {
    const { fs, staging, spec } = this;
    if (step + 1 < spec.steps.length) return this.gather(winners, staging.step(step));

    const intended = await intent.load();
    if (intended === undefined) {
      await Promise.all([this.gather(winners, staging.output), this.markSuccess()]);
      await intent.save((await fs.stat(staging.output))!.inodeId);
    } else if ((await fs.stat(spec.output))?.inodeId === intended) {
      return;
    }
    await fs.rename(staging.output, spec.output, spec.overwrite ? { replace: 'tree' } : {}).catch((error: unknown) => {
      throw hasCode(error, 'ALREADY_EXISTS') ? outputExists(fs, spec) : error;
    });
  }

  async discardStep(step: number): Promise<void> {
    await this.removeIfPresent(this.staging.step(step));
  }

  async cleanUp(): Promise<void> {
    if (!this.spec.java) await this.removeIfPresent(this.staging.root);
    if (this.spec.uploadDirectory) await this.removeIfPresent(this.spec.uploadDirectory);
  }

  private async markSuccess(): Promise<void> {
    if (!new Settings(this.spec.properties).get('markSuccess')) return;
    const marker = join(this.staging.output, '_SUCCESS');
    // One that a crash left open could not be overwritten until its lease ran out.
    await this.removeIfPresent(marker);
    await (await this.fs.create(marker, { parents: true })).close();
  }

  private async gather({ writers, feeders }: Winners, target: string): Promise<void> {
    await this.fs.mkdir(target, { recursive: true });
    const directoryOf = (attemptId: string): string => this.staging.attempt(attemptId);
    const sideFiles = await pMap(feeders, async (id) => ((await this.fs.stat(directoryOf(id))) ? [id] : []), {
      concurrency: MOVES_AT_ONCE,
    });
    await pMap([...writers, ...sideFiles.flat()], (id) => this.moveInto(directoryOf(id), target), {
      concurrency: MOVES_AT_ONCE,
    });
  }

  /** Directories are merged, since many tasks may write to one of the same name. */
  private async moveInto(source: string, target: string): Promise<void> {
    for await (const { path, isDirectory } of this.fs.list(source)) {
      const name = basename(path);
      // Records set aside by any step belong in the job's output.
      const isSetAside = name === BAD_RECORDS && dirname(source) === this.staging.root;
      const destination = join(isSetAside ? this.staging.output : target, name);
      if (isDirectory) {
        await this.fs.mkdir(destination, { recursive: true });
        await this.moveInto(path, destination);
      } else {
        await this.fs.rename(path, destination);
      }
    }
  }

  private async removeIfPresent(path: string): Promise<void> {
    await this.fs.remove(path, { recursive: true }).catch((error: unknown) => {
      if (!hasCode(error, 'NOT_FOUND', 'NOT_A_DIRECTORY')) throw error;
    });
  }
}

/** Refuses an output that the job could not publish, or should not replace, before any work is done. */
export async function checkOutput(fs: FileSystem, spec: proto.JobSpec, plan: proto.StepPlan): Promise<void> {
  const { output, overwrite } = spec;
  if (!(await fs.stat(output))) return;
  if (!overwrite) throw outputExists(fs, spec);
  const inputs = plan.maps.flatMap(({ splits }) => splits.map(({ path }) => path));
  const doomed = [fs.workingDirectory, ...inputs].find((path) => `${path}/`.startsWith(join(output, '/')));
  if (doomed === undefined) return;
  const what = doomed === fs.workingDirectory ? 'the working directory' : `the job's input ${doomed}`;
  throw new HowdahError('INVALID_ARGUMENT', `Overwriting ${output} would delete ${what}. Choose another output.`, {
    path: output,
  });
}

function outputExists(fs: FileSystem, { output }: proto.JobSpec): HowdahError {
  const message = `Output directory ${fs.uri}${output} already exists. Remove it, or add --overwrite.`;
  return new HowdahError('ALREADY_EXISTS', message, { path: output });
}
