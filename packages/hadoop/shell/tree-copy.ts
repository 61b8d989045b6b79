import { basename } from 'node:path';
import pLimit from 'p-limit';
import pMap from 'p-map';
import { MIB } from '#base';
import { isSameFile, placeOf, refuseSelfContainment } from './destination.ts';
import { childOf, childrenOf, refreshed, refusal, requireDirectory, type Item, type Target } from './item.ts';
import type { Shell } from './shell.ts';
import type { Transfer, WriteOptions } from './transfer.ts';

/** Small files mostly wait for round trips and syncs, which many can share. Large ones need buffers, so go few at once. */
const FILES_AT_ONCE = 64;
const LARGE_FILES_AT_ONCE = 3;
const LARGE_FILE_BYTES = MIB;

export interface CopyOptions extends WriteOptions {
  filesAtOnce?: number;
  /** Runs for each file and directory once its copy is complete. */
  afterCopy?(this: void, source: Item, copy: Target): Promise<unknown>;
}

interface Entry {
  source: Item;
  findTarget(this: void): Promise<Target>;
  ancestors: Item[];
  mayStage: boolean;
  /** It lies in a staged directory, so it needs no staging of its own. */
  isStaged: boolean;
}

type FileCopy = () => Promise<void>;

/** Copies files and directory trees. One walk makes the directories, and hands the files to parallel copies. */
export class TreeCopy {
  private readonly largeFiles = pLimit(LARGE_FILES_AT_ONCE);
  /** For directories, in the order that they were made. */
  private readonly finishingSteps: (() => Promise<unknown>)[] = [];

  constructor(
    private readonly shell: Shell,
    private readonly transfer: Transfer,
    private readonly options: CopyOptions,
  ) {}

  async run(sources: Item[], destination: Target): Promise<void> {
    // Sources of one name compete for one target, and the order of the operands must decide.
    const namesClash = new Set(sources.map(({ path }) => basename(path))).size < sources.length;
    const concurrency = namesClash ? 1 : Math.min(this.options.filesAtOnce || FILES_AT_ONCE, FILES_AT_ONCE);
    const faults: unknown[] = [];
    const untilFault = async function* (copies: AsyncIterable<FileCopy>): AsyncGenerator<FileCopy> {
      try {
        for await (const copy of copies) {
          if (faults.length > 0) return;
          yield copy;
        }
      } catch (error) {
        faults.push(error);
      }
    };
    // Copies under way are left to finish or clean up, even after a fault that ends the command.
    const perform = (copy: FileCopy): Promise<unknown> => this.attempt(copy).catch((error) => faults.push(error));
    await pMap(untilFault(this.planAll(sources, destination, !namesClash && !this.options.direct)), perform, {
      concurrency,
    });
    if (faults.length > 0) throw faults[0];

    // Last and deepest first, since filling a directory changes its time and needs the right to write.
    for (const step of this.finishingSteps.toReversed()) await this.attempt(step);
  }

  private async *planAll(sources: Item[], destination: Target, mayStage: boolean): AsyncGenerator<FileCopy> {
    for (const source of sources) {
      yield* this.plan({
        source,
        findTarget: () => placeOf(source, destination),
        ancestors: [],
        mayStage,
        isStaged: false,
      });
    }
  }

  private async *plan(entry: Entry): AsyncGenerator<FileCopy> {
    if (!entry.source.status.isDirectory) {
      yield () => this.copyFile(entry);
      return;
    }
    let children: Entry[] = [];
    await this.attempt(async () => (children = await this.makeDirectory(entry)));
    for (const child of children) yield* this.plan(child);
  }

  /** Returns what goes into it. */
  private async makeDirectory({ source, findTarget, ancestors, mayStage, isStaged }: Entry): Promise<Entry[]> {
    if (source.status.isSpecial && ancestors.some(({ status }) => status.inodeId === source.status.inodeId)) {
      throw refusal(source, 'Is a link to a directory that holds it');
    }
    let target = await findTarget();
    refuseSelfContainment(source, target);
    const children = await childrenOf(source);
    // Half a directory under its final name would make a repeat of the command copy into it, one level too deep.
    const stages = mayStage && !target.status;
    if (stages) {
      const staging = await this.transfer.stageDirectory(target);
      this.finishingSteps.push(() => staging.publish());
      target = { ...target, path: staging.path };
    } else if (target.status) requireDirectory(target);
    else await target.fs.mkdir(target.path);
    const { afterCopy } = this.options;
    if (afterCopy) this.finishingSteps.push(() => afterCopy(source, target));

    return children.map((child) => {
      const copy = childOf(target, basename(child.path), undefined);
      return {
        source: child,
        // A directory that we have just made is empty, which saves a call for each file.
        findTarget: async () => (target.status ? refreshed(copy) : copy),
        ancestors: [...ancestors, source],
        mayStage: false,
        isStaged: isStaged || stages,
      };
    });
  }

  private async copyFile({ source, findTarget, isStaged }: Entry): Promise<void> {
    const target = await findTarget();
    if (this.options.overwrite) refuseSelfContainment(source, target);
    const writesInPlace = this.options.direct === true || target.status?.isSpecial === true;
    if (writesInPlace && isSameFile(source, target)) {
      throw refusal(target, `Is the same file as \`${source.shown}'`);
    }
    const write = async (): Promise<void> => {
      const reader = await source.fs.open(source.path);
      await this.transfer.writeFile(target, reader.read(), {
        ...this.options,
        direct: isStaged || this.options.direct,
      });
    };
    await (source.status.length > LARGE_FILE_BYTES ? this.largeFiles(write) : write());
    await this.options.afterCopy?.(source, target);
  }

  private attempt(work: () => Promise<unknown>): Promise<boolean> {
    return this.shell.attempt(() =>
      work().catch((error: unknown) => {
        this.transfer.progress.erase();
        throw error;
      }),
    );
  }
}
