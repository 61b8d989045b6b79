// Decides where each source goes, by Hadoop's rules. It changes nothing.
import { basename, join } from 'node:path/posix';
import pMap from 'p-map';
import { HowdahError } from '#base';
import { childrenOf, refusal, uriOf, type Item, type Target } from '../shell/item.ts';
import { stemOfStaged } from '../shell/staging.ts';
import type { DistcpOptions } from './options.ts';
import { say } from './report.ts';
import type { Filter } from './sources.ts';

/** The plan is held in memory. */
const MAX_PATHS = 2_000_000;
export const CALLS_AT_ONCE = 16;

export interface Entry {
  source: Item;
  /** Where it goes, below the target. Empty for the target itself. */
  place: string;
}

export interface Plan {
  files: Entry[];
  /** By depth, so that each one's parent is in an earlier list. */
  directories: Entry[][];
  /** Every place that a source accounts for, and whether that source is copied or filtered out. */
  places: Map<string, Item | 'filtered'>;
  /** Otherwise a single file is copied to the target's own name. */
  fillsDirectory: boolean;
}

export async function planCopy(sources: Item[], target: Target, options: DistcpOptions, filter: Filter): Promise<Plan> {
  checkTarget(sources, target, options);
  let level = sources.map((source) => ({ source, place: placeOf(source, sources.length === 1, target, options) }));
  const fillsDirectory = level.some(({ source, place }) => source.status.isDirectory || place !== '');
  const plan: Plan = { files: [], directories: [], places: new Map(), fillsDirectory };
  while (level.length > 0) {
    const directories: Entry[] = [];
    for (const entry of level) {
      if (claim(plan, entry, filter)) (entry.source.status.isDirectory ? directories : plan.files).push(entry);
    }
    plan.directories.push(directories);
    let paths = plan.places.size;
    const listed = async ({ source, place }: Entry): Promise<Entry[]> => {
      const children = await childrenOf(source);
      if ((paths += children.length) > MAX_PATHS) {
        throw new HowdahError('LIMIT_EXCEEDED', `One distcp can copy at most ${MAX_PATHS} paths. Copy them in parts.`);
      }
      return children.map((child) => ({ source: child, place: join(place, basename(child.path)) }));
    };
    level = (await pMap(directories, listed, { concurrency: CALLS_AT_ONCE })).flat();
  }
  return plan;
}

function checkTarget(sources: Item[], target: Target, { isAtomic, deletes }: DistcpOptions): void {
  if (isAtomic && target.status) throw refusal(target, 'Exists, and -atomic needs a new target');
  if (target.status?.isDirectory === false && (sources.length > 1 || sources[0]!.status.isDirectory)) {
    throw refusal(target, 'Is a file, so only one file can be copied to it');
  }
  const inside = sources.find(({ fs, path }) => fs === target.fs && path.startsWith(join(target.path, '/')));
  if (deletes && inside) throw refusal(inside, 'Lies in the target, so -delete would remove it');
}

function placeOf(source: Item, isAlone: boolean, target: Target, { rules }: DistcpOptions): string {
  const becomesTarget = source.status.isDirectory
    ? rules.ifExists !== 'keep' || (isAlone && !target.status)
    : isAlone && !target.status?.isDirectory;
  return becomesTarget ? '' : basename(source.path);
}

/** Returns whether the entry is to be copied. Directories may share a place, and are merged there. */
function claim({ places }: Plan, { source, place }: Entry, filter: Filter): boolean {
  const earlier = places.get(place);
  if (filter(source)) {
    places.set(place, earlier ?? 'filtered');
    return false;
  }
  // It has the name under which the copy of its neighbour is written.
  if (!source.status.isDirectory && places.has(stemOfStaged(place) ?? '/')) {
    say('WARN', `Leaving out the unfinished copy ${uriOf(source)}`);
    return false;
  }
  if (typeof earlier === 'object' && !(earlier.status.isDirectory && source.status.isDirectory)) {
    throw new HowdahError('ALREADY_EXISTS', `${uriOf(earlier)} and ${uriOf(source)} would be copied to the same path.`);
  }
  places.set(place, source);
  return true;
}
