import type * as proto from '../generated/index.ts';

export function metric(name: string, help: string, value: number | boolean): proto.Metric {
  return { name, help, samples: [{ labels: {}, value: Number(value) }] };
}

/** A metric with one sample for each value of a label. */
export function metricBy(
  label: string,
  name: string,
  help: string,
  values: Iterable<readonly [string, number]>,
): proto.Metric {
  return { name, help, samples: Array.from(values, ([key, value]) => ({ labels: { [label]: key }, value })) };
}

/** Sums by name. The names must come from a fixed set, and never from a caller. */
export class Tally extends Map<string, number> {
  /** These start at 0, since Prometheus sees no increase in the first sample of a series. */
  constructor(...expected: string[]) {
    super(expected.map((name) => [name, 0]));
  }

  add(name: string, amount = 1): void {
    this.set(name, (this.get(name) ?? 0) + amount);
  }
}
