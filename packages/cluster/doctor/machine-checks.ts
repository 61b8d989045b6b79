import { formatBytes, GIB } from '#base';
import { areCompatible, type proto } from '#rpc';
import { faultsOr, hostsByValue, problem, warning, type Check, type Finding } from './finding.ts';

const FULL_BYTES = GIB;
const LOW_SHARE = 0.1;
const MIN_OPEN_FILES = 8192;
const MIN_JAVA = 17;

export const checkDisks: Check = ({ disk, daemons, storage, command }) => {
  const seen = daemons.flatMap(({ host, examination }) => examination?.disks.map((state) => ({ host, state })) ?? []);
  const disks = seen.length > 0 ? seen : [{ host: 'this machine', state: disk }];
  // The daemons of a host mostly share a disk, and one word about it is enough.
  const distinct = new Map(
    disks.map((entry) => [`${entry.host} ${entry.state.totalBytes || entry.state.path}`, entry]),
  );
  const failed = (storage?.nodes ?? []).flatMap(({ location, failedDisks }) =>
    failedDisks.map((failure) =>
      problem(
        `A disk of ${location?.host} is out of use: ${failure}`,
        `Mount it again, or replace it and restart that DataNode. ${command} fsck / shows whether files have suffered.`,
      ),
    ),
  );
  const least = Math.min(...disks.map(({ state }) => state.freeBytes));
  return faultsOr(`The fullest has ${formatBytes(least)} free.`, [
    ...[...distinct.values()].flatMap(({ host, state }) => judgeDisk(host, state)),
    ...failed,
  ]);
};

function judgeDisk(
  host: string,
  { path, freeBytes, totalBytes, volatile, problem: fault }: proto.DiskState,
): Finding[] {
  if (fault) {
    const remedy = "Check that its disk is mounted for writing, and that it belongs to the daemons' account.";
    return [problem(`On ${host}, ${path} cannot be written to (${fault}).`, remedy)];
  }
  const findings: Finding[] = [];
  if (freeBytes < Math.max(FULL_BYTES, LOW_SHARE * totalBytes)) {
    const text = `On ${host}, the disk of ${path} has ${formatBytes(freeBytes)} free of ${formatBytes(totalBytes)}.`;
    findings.push((freeBytes < FULL_BYTES ? problem : warning)(text, 'Delete files, or add a disk or a worker.'));
  }
  if (volatile) {
    const remedy = 'Put HOWDAH_HOME, and any directory in the settings, on a disk.';
    findings.push(warning(`On ${host}, ${path} is in memory, so a restart of the machine empties it.`, remedy));
  }
  return findings;
}

export const checkLimits: Check = ({ daemons }) => {
  const limits = daemons.flatMap(({ host, examination }) =>
    examination?.maxOpenFiles ? [[host, examination.maxOpenFiles] as const] : [],
  );
  if (limits.length === 0) return [];
  const low = limits
    .filter(([, limit]) => limit < MIN_OPEN_FILES)
    .map(([host, limit]) => [host, String(limit)] as const);
  return faultsOr(
    `Every daemon may have ${MIN_OPEN_FILES} files open, or more.`,
    hostsByValue(low).map(([limit, hosts]) =>
      warning(
        `On ${hosts}, a daemon may have only ${limit} files and sockets open.`,
        'Raise the hard limit (ulimit -Hn, or LimitNOFILE under systemd) to 65536, and restart the daemons.',
      ),
    ),
  );
};

export const checkVersions: Check = ({ daemons, version }) => {
  const others = daemons.flatMap(({ host, examination, version: listed }) => {
    const theirs = examination?.version ?? listed;
    return theirs && theirs !== version ? [[host, theirs] as const] : [];
  });
  const nodes = new Set(daemons.flatMap(({ examination }) => examination?.nodeVersion ?? []));
  return faultsOr(
    `Howdah ${version}${nodes.size > 0 ? ` everywhere, on Node ${[...nodes].join(' and ')}` : ''}.`,
    hostsByValue(others).map(([theirs, hosts]) =>
      (areCompatible(theirs, version) ? warning : problem)(
        `Daemons on ${hosts} run Howdah ${theirs}, and this command is ${version}.`,
        'Install one version on every host, and restart the daemons.',
      ),
    ),
  );
};

const PACKAGES: Record<string, string> = {
  python3: 'python3',
  python: 'python-is-python3',
  Rscript: 'r-base-core',
  java: 'default-jdk-headless',
};

export const checkInterpreters: Check = ({ daemons, interpreters }) => {
  const workers = daemons.flatMap(({ role, host, examination }) =>
    role === 'tasktracker' && examination?.disks.length ? [{ host, found: examination.interpreters }] : [],
  );
  const hosts = workers.length > 0 ? workers : [{ host: 'this machine', found: interpreters }];
  const faults = Object.entries(PACKAGES).flatMap(([command, debian]): Finding[] => {
    const lacking = hosts.filter(({ found }) => !(command in found)).map(({ host }) => host);
    // A cluster may well have no use for R or Java. To have one on only some hosts makes jobs fail by chance.
    if (lacking.length === hosts.length && command !== 'python3') return [];
    if (lacking.length > 0) {
      return [warning(`Tasks on ${lacking.join(', ')} will not find ${command}.`, `Run apt install ${debian} there.`)];
    }
    // Java 8 calls itself 1.8.
    const seriesOf = (release: string): string =>
      command === 'java' ? release.replace(/^1\./, '').split('.')[0]! : release.split('.', 2).join('.');
    const series = hostsByValue(hosts.map(({ host, found }) => [host, seriesOf(found[command]!)]));
    const text = `${command} is ${series.map(([value, where]) => `${value} on ${where}`).join(', and ')}.`;
    if (command === 'java' && series.some(([value]) => Number(value) < MIN_JAVA)) {
      return [warning(text, `Java jobs need Java ${MIN_JAVA} or newer on every worker.`)];
    }
    return series.length > 1 ? [warning(text, 'Install one version on every worker.')] : [];
  });
  const { found } = hosts[0]!;
  const summary = Object.keys(PACKAGES).map((command) =>
    command in found ? `${command} ${found[command]}` : `no ${command}`,
  );
  return faultsOr(`${workers.length > 0 ? 'Tasks find' : 'This machine has'} ${summary.join(', ')}.`, faults);
};
