import { HowdahError } from '#base';
import { isTransient, type proto } from '#rpc';
import type { Cluster, Host, Slots, Storage, Throughput } from '#web';
import type { GatewayContext } from '../context.ts';
import { within, type Lookouts } from './clients.ts';
import { problemsOf, type Findings } from './problems.ts';

const ANSWER_WITHIN_MS = 3000;

/** A master that is down is a finding, and no reason to show nothing. */
async function orOutage<T>(answer: Promise<T>, limitMs = ANSWER_WITHIN_MS): Promise<T | HowdahError> {
  try {
    return await within(limitMs, answer);
  } catch (error) {
    if (isTransient(error)) return error;
    throw error;
  }
}

const unlessOutage = <T>(finding: T | HowdahError): T | undefined =>
  finding instanceof HowdahError ? undefined : finding;

export async function describeCluster({ dfs, admin, jobs }: Lookouts, gateway: GatewayContext): Promise<Cluster> {
  const [storage, work, listed] = await Promise.all([
    orOutage(Promise.all([admin.report(), dfs.activity()]).then(([report, activity]) => ({ ...report, ...activity }))),
    orOutage(jobs.activity()),
    // The list itself waits a while for each daemon.
    orOutage(gateway.listDaemons(), 2 * ANSWER_WITHIN_MS),
  ]);
  const daemons = (unlessOutage(listed) ?? []).map(({ name, host, health }) => ({ name, host, ...health }));
  const report = unlessOutage(storage);
  const trackers = unlessOutage(work)?.trackers;
  return {
    problems: problemsOf({ storage, work, daemons }),
    storage: report ? storageOf(report) : null,
    slots: trackers ? slotsOf(trackers) : null,
    hosts: hostsOf(daemons, report?.nodes ?? [], trackers ?? []),
  };
}

export async function throughputOf({ dfs, jobs }: Lookouts): Promise<Throughput> {
  const [storage, work] = await Promise.all([
    orOutage(dfs.activity()).then(unlessOutage),
    orOutage(jobs.activity()).then(unlessOutage),
  ]);
  return {
    intervalMs: (storage?.written ?? work?.processed)?.intervalMs ?? 0,
    written: storage?.written?.bytes ?? [],
    copied: storage?.copied?.bytes ?? [],
    processed: work?.processed?.bytes ?? [],
  };
}

function storageOf(report: proto.StorageReport & proto.StorageActivity): Storage {
  const { space, files, directories, blocks, missingBlocks, underReplicatedBlocks } = report;
  const { lastCopyBlocks, copiesUnderWay, endangered } = report;
  const repair = { missingBlocks, underReplicatedBlocks, lastCopyBlocks, copiesUnderWay, endangered };
  return { space: space!, files, directories, blocks, ...repair };
}

function slotsOf(trackers: readonly proto.TrackerLoad[]): Slots {
  return {
    total: trackers.reduce((sum, { slots }) => sum + slots, 0),
    running: trackers.reduce((sum, { running }) => sum + running, 0),
  };
}

const RETIREMENTS = { IN_SERVICE: 'none', DECOMMISSIONING: 'under way', DECOMMISSIONED: 'done' } as const;

function hostsOf(
  daemons: Findings['daemons'],
  nodes: readonly proto.DataNodeReport[],
  trackers: readonly proto.TrackerLoad[],
): Host[] {
  const names = [...daemons, ...nodes.map(({ location }) => location!), ...trackers].map(({ host }) => host);
  const masters = daemons.filter(({ name }) => name === 'NameNode').map(({ host }) => host);
  names.sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  return [...new Set([...masters, ...names])].map((name): Host => {
    // A host that was set up afresh has a dead node of the same name.
    const named = nodes.filter(({ location }) => location!.host === name);
    const node = named.find(({ live }) => live) ?? named[0];
    const own = trackers.filter(({ host }) => host === name);
    return {
      name,
      daemons: daemons.filter(({ host }) => host === name),
      disks: node
        ? {
            space: node.space!,
            replicas: node.replicas,
            rack: node.location!.rack,
            retirement: RETIREMENTS[node.service],
          }
        : null,
      slots: own.length > 0 ? slotsOf(own) : null,
    };
  });
}
