import { basename, dirname, join } from 'node:path/posix';
import pMap from 'p-map';
import type { Location } from '#client';
import { childrenOf, exists, refreshed, uriOf, type Item, type Target } from '../shell/item.ts';
import { isCluster, preserve } from '../shell/metadata.ts';
import { stemOfStaged } from '../shell/staging.ts';
import { OWNERS_NOT_KEPT, type FileCopy, type Recorder } from './copier.ts';
import type { DistcpOptions } from './options.ts';
import { CALLS_AT_ONCE, type Entry, type Plan } from './plan.ts';
import type { Filter } from './sources.ts';

/** What the command itself does to the target, before and after the files are copied. */
export class TargetTree {
  /** `root.status` is as it was before the command. */
  constructor(
    private readonly root: Target,
    private readonly plan: Plan,
    private readonly options: DistcpOptions,
    private readonly recorder: Recorder,
  ) {}

  get copies(): FileCopy[] {
    return this.plan.files.map(({ source, place }) => ({
      source,
      length: source.status.length,
      target: this.at(place),
    }));
  }

  async makeDirectories(): Promise<void> {
    const { fs, path } = this.root;
    await fs.mkdir(dirname(path), { recursive: true });
    if (this.plan.fillsDirectory && !this.plan.places.has('')) await fs.mkdir(path, { recursive: true });
    for (const level of this.plan.directories) {
      await forAll(level, async ({ source, place }) => {
        await fs.mkdir(this.at(place).path, { recursive: true, mode: modeWhileFilling(source, this.options) });
        this.recorder.count('DIR_COPY', 1);
      });
    }
  }

  /** Removes what no source accounts for, into the trash if there is one. What the filter matches stays. */
  async deleteExtras(filter: Filter): Promise<void> {
    await this.visit(async (item, place) => {
      if (this.plan.places.has(place) || filter(item)) return;
      const { fs, path } = item;
      if (!isCluster(fs) || (await fs.moveToTrash(path)) === undefined) await fs.remove(path, { recursive: true });
      this.recorder.count('Paths Deleted', 1);
    });
  }

  /** Removes the unfinished copies of tasks that were ended. */
  async discardUnfinished(): Promise<void> {
    const { fs, path } = this.root;
    if (this.plan.fillsDirectory) {
      return this.visit(async (item, place) => {
        const stem = stemOfStaged(place);
        if (stem !== undefined && this.plan.places.has(stem) && !this.plan.places.has(place))
          await fs.remove(item.path);
      });
    }
    for await (const sibling of fs.list(dirname(path)))
      if (stemOfStaged(sibling.path) === path) await fs.remove(sibling.path);
  }

  /** Last and deepest first, since filling a directory changes its time and needs the right to write. */
  async preserveDirectories(): Promise<void> {
    const { rules, updatesRoot } = this.options;
    const isOurs = ({ place }: Entry): boolean => place !== '' || !this.root.status || updatesRoot;
    for (const level of this.plan.directories.toReversed()) {
      await forAll(level.filter(isOurs), async ({ source, place }) => {
        if (!(await preserve(source, this.at(place), rules.preserved))) this.recorder.count(OWNERS_NOT_KEPT, 1);
      });
    }
  }

  /** Each entry of the target, and of those of its directories that are copies. */
  private async visit(act: (item: Item, place: string) => Promise<void>): Promise<void> {
    if (!this.plan.fillsDirectory || this.plan.places.get('') === 'filtered') return;
    for (const parent of new Set(['', ...this.plan.directories.flat().map(({ place }) => place)])) {
      const directory = await refreshed(this.at(parent));
      if (!exists(directory)) continue;
      await forAll(await childrenOf(directory), (child) => act(child, join(parent, basename(child.path))));
    }
  }

  private at(place: string): Target {
    const location: Location = { fs: this.root.fs, path: join(this.root.path, place) };
    return { ...location, shown: uriOf(location), status: undefined };
  }
}

/** What is private is so from the start, but we have to be able to write to it. */
export function modeWhileFilling(source: Item | 'filtered' | undefined, { rules }: DistcpOptions): number | undefined {
  return typeof source === 'object' && rules.preserved.includes('p') ? source.status.mode | 0o700 : undefined;
}

async function forAll<T>(items: readonly T[], act: (item: T) => Promise<void>): Promise<void> {
  await pMap(items, act, { concurrency: CALLS_AT_ONCE });
}
