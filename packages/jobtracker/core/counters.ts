import type { proto } from '#rpc';

export const JOB_COUNTERS = 'Job Counters';

/** Totals of counters. A peak is the largest of its parts, not their sum. */
export class Counters {
  private readonly totals = new Map<string, proto.Counter>();

  constructor(...parts: (readonly proto.Counter[])[]) {
    for (const part of parts) this.add(part);
  }

  get size(): number {
    return this.totals.size;
  }

  /** A `sign` of -1 takes back what was added, when a task's result is withdrawn. */
  add(counters: readonly proto.Counter[], sign: 1 | -1 = 1): void {
    for (const counter of counters) {
      const { group, name, value } = counter;
      const key = `${group}\0${name}`;
      const before = this.totals.get(key) ?? { group, name, value: 0 };
      const isPeak = group === 'Map-Reduce Framework' && name.startsWith('Peak ');
      const total = isPeak ? { value: Math.max(before.value, value) } : sum(before, counter, sign);
      this.totals.set(key, { group, name, ...total });
    }
  }

  list(): proto.Counter[] {
    return [...this.totals.values()];
  }
}

/** Java's counters add up as its longs do, since drivers pass checksums and the bits of doubles through them. */
function sum(a: proto.Counter, b: proto.Counter, sign: 1 | -1): Pick<proto.Counter, 'value' | 'long'> {
  if (b.long === undefined) return { value: a.value + sign * b.value };
  const total = BigInt.asIntN(64, BigInt(a.long ?? Math.trunc(a.value)) + BigInt(sign) * BigInt(b.long));
  return { value: Number(total), long: String(total) };
}
