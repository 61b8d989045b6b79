import type { Channels } from '../channels.ts';
import type { Caller } from '../client.ts';
import { DaemonService } from '../contracts.ts';
import type * as proto from '../generated/index.ts';
import { metric } from './metrics.ts';

/** Well inside the 10 s that Prometheus gives a scrape. */
const METRICS_TIMEOUT_MS = 3000;

export interface ObservedDaemon {
  name: string;
  host: string;
  /** `null` if it is not running. */
  address: string | null;
}

/** Those on a host, of a kind, or both. Case does not count, so a role will do for a name. */
export function selectDaemons<Daemon extends ObservedDaemon>(
  daemons: readonly Daemon[],
  wanted: { host?: string | undefined; daemon?: string | undefined },
): Daemon[] {
  const fits = (value: string, sought = value): boolean => value.toLowerCase() === sought.toLowerCase();
  return daemons.filter(({ name, host }) => fits(host, wanted.host) && fits(name, wanted.daemon));
}

/** The metrics of these daemons in Prometheus's text format. One that does not answer has only `howdah_up 0`. */
export async function gatherMetrics(
  { channels, caller }: { channels: Channels; caller: Caller },
  daemons: readonly ObservedDaemon[],
): Promise<{ contentType: string; text: string }> {
  const ask = async ({ address }: ObservedDaemon): Promise<proto.Metrics | undefined> =>
    address === null
      ? undefined
      : channels.client(DaemonService, address, caller).call('GetMetrics', {}, METRICS_TIMEOUT_MS);
  const [{ Counter, Gauge, Registry }, answers] = await Promise.all([
    import('prom-client'),
    Promise.all(daemons.map((daemon) => ask(daemon).catch(() => undefined))),
  ]);

  const families = new Map<string, proto.Metric>();
  for (const [index, { name: daemon, host }] of daemons.entries()) {
    const up = metric('howdah_up', 'Whether the daemon answered.', answers[index] !== undefined);
    for (const { name, help, samples } of [up, ...(answers[index]?.metrics ?? [])]) {
      const family = families.get(name) ?? { name, help, samples: [] };
      family.samples.push(...samples.map(({ labels, value }) => ({ labels: { daemon, host, ...labels }, value })));
      families.set(name, family);
    }
  }
  const registry = new Registry();
  for (const { name, help, samples } of families.values()) {
    if (samples.length === 0) continue;
    const labelNames = [...new Set(samples.flatMap(({ labels }) => Object.keys(labels)))];
    const options = { name, help, labelNames, registers: [registry] };
    const family = name.endsWith('_total') ? new Counter(options) : new Gauge(options);
    for (const { labels, value } of samples) family.inc(labels, value);
  }
  return { contentType: registry.contentType, text: await registry.metrics() };
}
