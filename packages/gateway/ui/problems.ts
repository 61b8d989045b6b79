import { formatBytes, HowdahError } from '#base';
import type { proto } from '#rpc';
import { counted, type Daemon, type Problem } from '#web';

/** Below this share of free space, the cluster counts as nearly full. */
const LOW_SPACE_SHARE = 0.05;
const RESTART = '`howdah start` on its machine brings back any daemon that has died.';

/** What the masters said, or why they said nothing, and what each daemon says of itself. */
export interface Findings {
  storage: (proto.StorageReport & proto.StorageActivity) | HowdahError;
  work: proto.JobActivity | HowdahError;
  daemons: readonly (Daemon & { host: string })[];
}

const critical = (title: string, detail: string): Problem => ({ severity: 'critical', title, detail });
const warning = (title: string, detail: string): Problem => ({ severity: 'warning', title, detail });

const asSentence = (text: string): string =>
  text.replace(/^./, (first) => first.toUpperCase()).replace(/(?<!\.)$/, '.');

/** Everything that is wrong with a cluster, worst first. */
export function problemsOf(findings: Findings): Problem[] {
  const problems = [...storageProblems(findings), ...workProblems(findings), ...daemonProblems(findings)];
  return problems.sort((a, b) => Number(b.severity === 'critical') - Number(a.severity === 'critical'));
}

function* storageProblems({ storage }: Findings): Generator<Problem> {
  if (storage instanceof HowdahError) {
    yield critical('The NameNode does not answer', `No file can be opened. ${storage.message}`);
    return;
  }
  const { safeMode, missingBlocks, underReplicatedBlocks, lastCopyBlocks, nodes } = storage;
  const { capacity, remaining } = storage.space!;
  if (safeMode) yield critical('The file system is read-only', safeMode);
  if (!nodes.some(({ live }) => live)) yield critical('No DataNode is alive', `No data can be stored. ${RESTART}`);
  if (missingBlocks > 0) {
    const remedy = 'Bring back the DataNodes that held them. `hdfs fsck /` names every file that is affected.';
    yield critical(`${counted(missingBlocks, 'block')} cannot be read`, remedy);
  }
  if (underReplicatedBlocks > 0) {
    const last = lastCopyBlocks > 0 ? `, and only one is left of ${counted(lastCopyBlocks, 'block')}` : '';
    const detail = `All of them can still be read${last}. New copies are made wherever a DataNode has room.`;
    yield warning(`Too few copies of ${counted(underReplicatedBlocks, 'block')}`, detail);
  }
  if (remaining < LOW_SPACE_SHARE * capacity) {
    const detail = `${formatBytes(remaining)} of ${formatBytes(capacity)} is free. Delete files, or add a worker.`;
    yield warning('Storage is nearly full', detail);
  }
  for (const { location, failedDisks } of nodes) {
    for (const fault of failedDisks) yield warning(`A disk of ${location!.host} has failed`, fault);
  }
}

function* workProblems({ work }: Findings): Generator<Problem> {
  if (work instanceof HowdahError) {
    yield critical('The JobTracker does not answer', `No job can run. ${work.message}`);
  } else if (work.trackers.length === 0) {
    yield critical('No TaskTracker is connected', `Jobs will wait until one is. ${RESTART}`);
  }
}

/** One problem for each host. While a master is down, all that wait for it would only repeat that. */
function* daemonProblems({ storage, work, daemons }: Findings): Generator<Problem> {
  const explained = [
    ...(storage instanceof HowdahError ? ['NameNode', 'SecondaryNameNode', 'DataNode'] : []),
    ...(storage instanceof HowdahError || !storage.safeMode ? [] : ['NameNode']),
    ...(work instanceof HowdahError ? ['JobTracker', 'TaskTracker'] : []),
  ];
  const nodes = storage instanceof HowdahError ? [] : storage.nodes;
  const retired = nodes.filter(({ service }) => service === 'DECOMMISSIONED').map(({ location }) => location!.host);
  const ailing = daemons.filter(
    ({ name, host, ready }) => !ready && !explained.includes(name) && !retired.includes(host),
  );
  for (const host of new Set(ailing.map((daemon) => daemon.host))) {
    const theirs = ailing.filter((daemon) => daemon.host === host);
    const subject = `The ${theirs.map(({ name }) => name).join(' and the ')} of ${host}`;
    const reasons = [...new Set(theirs.map(({ reason }) => asSentence(reason)))].join(' ');
    yield warning(`${subject} ${theirs.length === 1 ? 'is' : 'are'} not working`, `${reasons} ${RESTART}`);
  }
}
