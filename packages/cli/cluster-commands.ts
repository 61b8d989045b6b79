import type { CommandModule, InferredOptionTypes, Options } from 'yargs';
import * as cluster from '#cluster';
import { Home, howdahCommand, ROLES, type Member } from '#cluster';
import { parseAssignments } from '#config';
import { table } from '#hadoop/admin';
import { PORTS_OPTION, print, PROPERTIES_OPTION, say } from './options.ts';

const ONLY_OPTION = {
  choices: ['storage', 'jobs'],
  describe: 'Just the daemons for files, or for jobs',
} as const satisfies Options;

const START_OPTIONS = {
  workers: { type: 'number', requiresArg: true, describe: 'DataNode and TaskTracker pairs (default: as before, or 1)' },
  ports: PORTS_OPTION,
  D: PROPERTIES_OPTION,
  only: ONLY_OPTION,
  foreground: { type: 'boolean', describe: 'Stay, with the logs on stderr, until SIGTERM or the end of a daemon' },
} as const satisfies Record<string, Options>;

export const startCommand: CommandModule<object, InferredOptionTypes<typeof START_OPTIONS>> = {
  command: 'start',
  describe: 'Start the cluster, or whatever is missing from it',
  builder: START_OPTIONS,
  async handler({ workers, ports, D = [], only, foreground }) {
    const home = new Home();
    const interrupted = new AbortController();
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupted.abort());
    const request = { workers, ports, only, properties: parseAssignments(D), say, signal: interrupted.signal };
    if (foreground) return cluster.superviseCluster(home, request);
    const report = await cluster.startCluster(home, request);
    reportStart(home, report);
    if (report.alreadyRunning.length > 0) return;
    if (only !== 'jobs') print(`  In a browser:                 ${cluster.clusterUrls(home).web}`);
    print(`  For hadoop, hdfs and mapred:  eval "$(${howdahCommand()} env)"`);
    print(`  To stop it:                   ${howdahCommand()} stop`);
  },
};

export function reportStart(home: Home, { layout, started, alreadyRunning, waiting }: cluster.StartReport): void {
  if (alreadyRunning.length > 0) print(`Already running: ${describe(alreadyRunning)}.`);
  if (started.length > 0) print(`Started: ${describe(started)}.`);
  const retired = (layout.retired ?? []).map((worker) =>
    cluster.hostOf(cluster.placed(layout, { role: 'datanode', worker })),
  );
  if (retired.length > 0) print(`Retired, until you run ${howdahCommand()} admin recommission: ${retired.join(', ')}.`);
  const properties = Object.keys(layout.properties);
  if (properties.length > 0) print(`Set with -D, until you give -D key= to forget one: ${properties.join(', ')}.`);
  if (waiting.length === 0) print(`The cluster in ${home.root} is ready.`);
  else print(`The daemons go on waiting for other hosts. To see how they are: ${howdahCommand()} jps --json`);
}

export const stopCommand: CommandModule<object, { only?: cluster.Service }> = {
  command: 'stop',
  describe: 'Stop the cluster. Its files are kept',
  builder: { only: ONLY_OPTION },
  async handler({ only }) {
    const home = new Home();
    const stopped = await cluster.stopCluster(home, { only, say });
    print(stopped.length > 0 ? `Stopped: ${describe(stopped)}.` : `Nothing to stop in ${home.root}.`);
  },
};

export const jpsCommand: CommandModule<object, { json?: boolean; cluster?: boolean }> = {
  command: 'jps',
  describe: 'List the running daemons',
  builder: (command) =>
    command.options({
      json: { type: 'boolean', describe: 'With addresses, directories and health' },
      cluster: { type: 'boolean', describe: 'Those of every host, and those that are missing' },
      // People type the flags of Java's jps out of habit.
      l: { type: 'boolean', hidden: true, alias: ['m', 'v'] },
    }),
  async handler({ json, cluster: everywhere }) {
    const home = new Home();
    if (json)
      print(JSON.stringify(await (everywhere ? cluster.clusterDaemons : cluster.daemonStatuses)(home), null, 2));
    else if (everywhere) print(...daemonTable(await cluster.clusterDaemons(home)));
    else print(...cluster.runningDaemons(home).map(({ pid, role }) => `${pid} ${ROLES[role].name}`));
  },
};

export const envCommand: CommandModule = {
  command: 'env',
  describe: 'Print the variables that Hadoop clients need, for eval',
  async handler() {
    const variables = cluster.hadoopEnvironment(await laidOutHome());
    print(...Object.entries(variables).map(([name, value]) => `export ${name}=${cluster.shellQuote(value)}`));
  },
};

export const linkCommand: CommandModule<object, { dir: string }> = {
  command: 'link <dir>',
  describe: 'Link hadoop, hdfs and the rest into a directory, for ssh and cron',
  builder: (command) => command.positional('dir', { type: 'string', demandOption: true }),
  async handler({ dir }) {
    const { linked, taken } = await cluster.linkCommands(await laidOutHome(), dir);
    if (linked.length > 0) print(`Linked in ${dir}: ${linked.join(', ')}.`);
    if (taken.length === 0) return;
    say(`Not linked, since ${dir} already has something else by that name: ${taken.join(', ')}.`);
    process.exitCode = 1;
  },
};

function daemonTable(daemons: cluster.ClusterDaemon[]): string[] {
  const rows = daemons
    .toSorted((a, b) => a.host.localeCompare(b.host, 'en', { numeric: true }))
    .map(({ host, pid, name, address, version, health }) =>
      [host, pid, name, address, version, health.ready ? 'ready' : health.reason].map((cell) => String(cell ?? '-')),
    );
  return table(['HOST', 'PID', 'DAEMON', 'ADDRESS', 'VERSION', 'HEALTH'], rows);
}

/** So that site files can be edited before the first start. */
async function laidOutHome(): Promise<Home> {
  const home = new Home();
  await home.create();
  await cluster.layOutHadoopHome(home);
  return home;
}

/** `NameNode, 3 DataNodes` */
function describe(members: Member[]): string {
  const phrases = cluster.ROLE_NAMES.flatMap((role) => {
    const { length } = members.filter((member) => member.role === role);
    if (length === 0) return [];
    return length === 1 ? ROLES[role].name : `${length} ${ROLES[role].name}s`;
  });
  return phrases.join(', ');
}
