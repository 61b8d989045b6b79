import type { Attempt } from '../index.ts';

/** A straggler takes this many times as long as the typical attempt of its kind, and at least a second longer. */
const STRAGGLER_FACTOR = 2;
const STRAGGLER_LEAD_MS = 1000;
/** The largest partition makes a step skewed if it is this many times the mean of the others. */
const SKEW_FACTOR = 1.5;

export interface JudgedAttempt extends Attempt {
  /** `Map 3`, or `Map 3, try 2`. */
  title: string;
  durationMs: number;
  isRetry: boolean;
  isStraggler: boolean;
  isFarFromData: boolean;
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))!).push(item);
  return [...groups.values()];
}

const durationOf = ({ startedMs, finishedMs }: Attempt): number => finishedMs - startedMs;

/** Says what stands out about each attempt. They must come, and are returned, in the order of their starts. */
export function judge(attempts: readonly Attempt[], steps: number): JudgedAttempt[] {
  const phaseOf = ({ step, kind }: Attempt): string => `${step} ${kind}`;
  const finished = groupBy(
    attempts.filter(({ state }) => state === 'DONE'),
    phaseOf,
  );
  const typicalMs = new Map(finished.map((group) => [phaseOf(group[0]!), lowerMedian(group.map(durationOf))]));
  const tries = new Map<string, number>();
  return attempts.map((attempt) => {
    const { kind, index, step, locality } = attempt;
    const task = `${steps > 1 ? `Step ${step + 1} ` : ''}${kind.toLowerCase()} ${index}`;
    const count = (tries.get(task) ?? 0) + 1;
    tries.set(task, count);
    const durationMs = durationOf(attempt);
    const usualMs = typicalMs.get(phaseOf(attempt)) ?? Infinity;
    return {
      ...attempt,
      title: task[0]!.toUpperCase() + task.slice(1) + (count > 1 ? `, try ${count}` : ''),
      durationMs,
      isRetry: count > 1,
      isStraggler: durationMs > Math.max(STRAGGLER_FACTOR * usualMs, usualMs + STRAGGLER_LEAD_MS),
      isFarFromData: locality === 'rack' || locality === 'remote',
    };
  });
}

function lowerMedian(values: number[]): number {
  return values.sort((a, b) => a - b)[(values.length - 1) >> 1]!;
}

/** For each host, as many lanes as it ran attempts at once. */
export function lanesByHost(attempts: readonly JudgedAttempt[]): { host: string; lanes: JudgedAttempt[][] }[] {
  return groupBy(attempts, ({ host }) => host)
    .map((theirs) => {
      const lanes: JudgedAttempt[][] = [];
      for (const attempt of theirs) {
        const free = lanes.find((lane) => lane.at(-1)!.finishedMs <= attempt.startedMs);
        if (free) free.push(attempt);
        else lanes.push([attempt]);
      }
      return { host: theirs[0]!.host, lanes };
    })
    .sort((a, b) => a.host.localeCompare(b.host, 'en', { numeric: true }));
}

export interface Partitions {
  step: number;
  /** By partition. That of a reducer that has not started is not known yet. */
  sizes: { index: number; bytes: number }[];
  largest: { index: number; bytes: number };
  meanOfOthers: number;
  isSkewed: boolean;
}

/** For each step that has several reducers. */
export function partitionsOf(attempts: readonly Attempt[]): Partitions[] {
  const reducers = attempts.filter(
    ({ kind, state, inputBytes }) => kind === 'REDUCE' && (state === 'DONE' || inputBytes),
  );
  return groupBy(reducers, ({ step }) => String(step)).flatMap((group) => {
    const latest = new Map(group.map(({ index, inputBytes }) => [index, { index, bytes: inputBytes }]));
    const sizes = [...latest.values()].sort((a, b) => a.index - b.index);
    if (sizes.length < 2) return [];
    const largest = sizes.reduce((a, b) => (b.bytes > a.bytes ? b : a));
    const meanOfOthers = (sizes.reduce((sum, { bytes }) => sum + bytes, 0) - largest.bytes) / (sizes.length - 1);
    return { step: group[0]!.step, sizes, largest, meanOfOthers, isSkewed: largest.bytes > SKEW_FACTOR * meanOfOthers };
  });
}
