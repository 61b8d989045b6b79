import { faultsOr, hostsByValue, problem, warning, type Check, type Finding } from './finding.ts';

const CLOCK_WARNING_MS = 5000;
/** Grants, tokens and certificates expire by the clock. */
const CLOCK_PROBLEM_MS = 60_000;
const THIS_MACHINE = 'this machine';

export const checkPorts: Check = ({ takenPorts, kind, command }) => {
  const orAuto = kind === 'several hosts' ? '' : ` or run ${command} start --ports auto`;
  return faultsOr(
    'No other program has a port that this home needs.',
    takenPorts.map(({ port, title, setting }) =>
      problem(
        `The ${title} needs port ${port}, which another program has.`,
        `Stop that program (ss -ltnp sport = :${port} names it), or change ${setting}${orAuto}.`,
      ),
    ),
  );
};

export const checkReachability: Check = ({ daemons, silentMaster, command }) => {
  if (silentMaster) {
    const { address, obstacle, message } = silentMaster;
    if (obstacle) return [unreachable(THIS_MACHINE, 'the NameNode', address, obstacle, command)];
    const remedy = `If that does not say what to do, compare this machine's clock and its ${command} --version with the masters'.`;
    return [problem(`The NameNode at ${address} can be reached, but will not talk to this home. ${message}`, remedy)];
  }
  const faults = daemons.flatMap(({ name, host, address, obstacle }) => {
    if (address === null) return [];
    const failures = daemons.flatMap((source) => {
      const why = source.examination?.unreachable[address];
      return why ? [[source.host, why] as const] : [];
    });
    return hostsByValue([...(obstacle ? [[THIS_MACHINE, obstacle] as const] : []), ...failures]).map(([why, sources]) =>
      unreachable(sources, `the ${name} of ${host}`, address, why, command),
    );
  });
  if (daemons.every(({ address }) => address === null)) return [];
  const sawAll = daemons.every(({ examination }) => examination?.disks.length !== 0);
  const allWell = sawAll
    ? 'Every host reaches every running daemon.'
    : "This machine reaches every running daemon. The cluster's owner can check between hosts.";
  return faultsOr(allWell, faults);
};

function unreachable(sources: string, target: string, address: string, why: string, command: string): Finding {
  const port = address.slice(address.lastIndexOf(':') + 1);
  const remedies: Record<string, string> = {
    ECONNREFUSED: `Run ${command} start there. If it is running, check its --address, and for a firewall that rejects TCP port ${port}.`,
    ENOTFOUND: `Add that name to DNS or /etc/hosts, or give that host an IP address with --address.`,
  };
  const remedy = remedies[why === 'EAI_AGAIN' ? 'ENOTFOUND' : why];
  return problem(
    `From ${sources}, ${target} cannot be reached at ${address} (${why}).`,
    remedy ?? `Check that its host is on and has that address, and open TCP port ${port} in any firewall between them.`,
  );
}

export const checkClocks: Check = ({ daemons }) => {
  const reference = daemons.find(({ role }) => role === 'namenode')?.clock;
  if (!reference) return [];
  const byHost = new Map(daemons.flatMap(({ host, clock }) => (clock ? [[host, clock] as const] : [])));
  const faults = [[THIS_MACHINE, { aheadMs: 0, doubtMs: 0 }] as const, ...byHost].flatMap(([host, clock]) => {
    const aheadMs = clock.aheadMs - reference.aheadMs;
    const certainMs = Math.abs(aheadMs) - clock.doubtMs - reference.doubtMs;
    if (certainMs <= CLOCK_WARNING_MS) return [];
    return (certainMs > CLOCK_PROBLEM_MS ? problem : warning)(
      `The clock of ${host} is ${Math.round(Math.abs(aheadMs) / 1000)} s ${aheadMs > 0 ? 'ahead of' : 'behind'} the NameNode's.`,
      'Run timedatectl set-ntp true on both, or install chrony.',
    );
  });
  return faultsOr(`All are within ${CLOCK_WARNING_MS / 1000} s of the NameNode's.`, faults);
};
