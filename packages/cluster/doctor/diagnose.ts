import { faultsOr, problem, warning, type Check, type Finding } from './finding.ts';
import { checkDisks, checkInterpreters, checkLimits, checkVersions } from './machine-checks.ts';
import { checkClocks, checkPorts, checkReachability } from './network-checks.ts';
import type { Survey } from './survey.ts';

const checkDaemons: Check = ({ kind, daemons, homeRoot, command }) => {
  if (kind === 'none') return [warning(`There is no cluster in ${homeRoot} yet.`, `Run ${command} start.`)];
  if (daemons.length === 0) return [];
  if (daemons.every(({ version }) => version === null)) {
    return [problem(`The cluster in ${homeRoot} is not running.`, `Run ${command} start.`)];
  }
  const there = kind === 'local' ? '' : ' on that host';
  // One that cannot be reached has a finding of its own.
  const unready = daemons.filter(({ health, obstacle }) => !health.ready && !obstacle);
  const faults = unready.map(({ name, role, host, version, health }) =>
    problem(
      `The ${name} of ${host} is not ready: ${health.reason}`,
      version === null
        ? `Run ${command} start${there}${there && `, or systemctl start howdah-${role}. If it is running, run ${command} doctor there`}.`
        : `If that lasts, read its log${there}: logs/${role}*.log in the home, or journalctl -u howdah-${role}.`,
    ),
  );
  return faultsOr(`${daemons.filter(({ health }) => health.ready).length} of ${daemons.length} are ready.`, faults);
};

const checkBlocks: Check = ({ storage, command }) => {
  if (!storage || storage.safeMode) return [];
  const { blocks, missingBlocks, underReplicatedBlocks } = storage;
  const faults: Finding[] = [];
  if (missingBlocks > 0) {
    const remedy = `Start every DataNode that is down. ${command} fsck / names the files.`;
    faults.push(problem(`Blocks with no good copy: ${missingBlocks} of ${blocks}.`, remedy));
  }
  if (underReplicatedBlocks > 0) {
    const remedy = 'Copies are made without being asked for. If the number does not fall, start or add a DataNode.';
    faults.push(warning(`Blocks with too few copies: ${underReplicatedBlocks} of ${blocks}.`, remedy));
  }
  return faultsOr('Every block has its copies.', faults);
};

const CHECKS = {
  daemons: checkDaemons,
  ports: checkPorts,
  network: checkReachability,
  disks: checkDisks,
  blocks: checkBlocks,
  clocks: checkClocks,
  versions: checkVersions,
  limits: checkLimits,
  interpreters: checkInterpreters,
};

export function diagnose(survey: Survey): (Finding & { topic: string })[] {
  return Object.entries(CHECKS).flatMap(([topic, check]) => check(survey).map((finding) => ({ topic, ...finding })));
}
