import { basename, dirname, join } from 'node:path/posix';
import pMap from 'p-map';
import type { FileStatus, Location } from '#client';
import { childrenOf, exists, refreshed, uriOf, type Item, type Target } from '../shell/item.ts';
import { isCluster, preserve } from '../shell/metadata.ts';
import { stemOfStaged } from '../shell/staging.ts';
import { createOptions, type FileCopy } from './copier.ts';
import type { DistcpOptions } from './options.ts';
import { CALLS_AT_ONCE, type Entry, type Plan } from './plan.ts';
import { OWNERS_NOT_KEPT, type Report } from './report.ts';
import type { Filter } from './sources.ts';

/** What the command itself does to the target, before and after the files are copied. */
export class TargetTree {
  /** `root.status` is as it was before the command. */
  constructor(
    private readonly root: Target,
    private readonly plan: Plan,
    private readonly options: DistcpOptions,
    private readonly report: Report,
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
        await fs.mkdir(this.at(place).path, { recursive: true, mode: createOptions(source, this.options.rules).mode });
        this.report.count('DIR_COPY', 1);
      });
    }
  }

  /** Removes what no source accounts for, into the trash if there is one. What the filter matches stays. */
  async deleteExtras(filter: Filter): Promise<void> {
    await this.visit(async (item, place) => {
      if (this.plan.places.has(place) || filter(item)) return;
      const { fs, path } = item;
      if (!isCluster(fs) || (await fs.moveToTrash(path)) === undefined) await fs.remove(path, { recursive: true });
      this.report.count('Paths Deleted', 1);
    });
  }

  /** Removes the unfinished copies of tasks that were ended. */
  async discardUnfinished(): Promise<void> {
    const { fs, path } = this.root;
    const { places, fillsDirectory } = this.plan;
    if (fillsDirectory) {
      return this.visit(async (item, place) => {
        if (places.has(stemOfStaged(place) ?? '/') && !places.has(place)) await fs.remove(item.path);
      });
    }
    for await (const sibling of fs.list(dirname(path))) {
      if (stemOfStaged(sibling.path) === path) await fs.remove(sibling.path);
    }
  }

  /** A task may not give a file away, even a superuser's task, so this is left to the command. */
  async preserveAttributes(): Promise<void> {
    const { rules, updatesRoot } = this.options;
    if (rules.preserved === '') return;
    await this.visit(async (copy, place) => {
      const source = this.plan.places.get(place);
      if (typeof source !== 'object' || source.status.isDirectory || this.report.failedTargetUris.has(uriOf(copy)))
        return;
      const { replication = copy.status.replication } = createOptions(source, rules);
      if (replication !== copy.status.replication && isCluster(copy.fs))
        await copy.fs.setReplication(copy.path, replication);
      await this.keep(source, copy, rules.preserved.replace(lettersInCommon(source.status, copy.status), ''));
    });
    // Last and deepest first, since filling a directory changes its time and needs the right to write.
    const isOurs = ({ place }: Entry): boolean => place !== '' || !this.root.status || updatesRoot;
    for (const level of this.plan.directories.toReversed()) {
      await forAll(level.filter(isOurs), ({ source, place }) => this.keep(source, this.at(place), rules.preserved));
    }
  }

  private async keep(source: Item, copy: Target, letters: string): Promise<void> {
    if (!(await preserve(source, copy, letters))) this.report.count(OWNERS_NOT_KEPT, 1);
  }

  /** The one file that is the target, or else each entry of the target and of those directories in it that are copies. */
  private async visit(act: (item: Item, place: string) => Promise<void>): Promise<void> {
    if (this.plan.places.get('') === 'filtered') return;
    for (const place of new Set(['', ...this.plan.directories.flat().map((entry) => entry.place)])) {
      const found = await refreshed(this.at(place));
      if (!exists(found)) continue;
      if (!found.status.isDirectory) await act(found, place);
      else await forAll(await childrenOf(found), (child) => act(child, join(place, basename(child.path))));
    }
  }

  private at(place: string): Target {
    const location: Location = { fs: this.root.fs, path: join(this.root.path, place) };
    return { ...location, shown: uriOf(location), status: undefined };
  }
}

/** Matches the letters of `-p` that need no call, which on a repeated copy is all of them. */
function lettersInCommon(a: FileStatus, b: FileStatus): RegExp {
  const fields = { u: 'owner', g: 'group', p: 'mode', t: 'modifiedMs' } as const;
  const letters = Object.entries(fields).flatMap(([letter, field]) => (a[field] === b[field] ? [letter] : []));
  return new RegExp(`[${letters.join('')}]`, 'g');
}

async function forAll<T>(items: readonly T[], act: (item: T) => Promise<void>): Promise<void> {
  await pMap(items, act, { concurrency: CALLS_AT_ONCE });
}
