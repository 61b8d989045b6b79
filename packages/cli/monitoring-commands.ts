import type { CommandModule } from 'yargs';
import { clusterMetrics, diagnose, Home, ownHealth, ROLE_NAMES, surveyCluster, type Role } from '#cluster';
import { print } from './options.ts';

const DAEMON_ARGUMENT = { choices: ROLE_NAMES, describe: 'Only daemons of this kind' } as const;

export const healthCommand: CommandModule<object, { daemon?: Role }> = {
  command: 'health [daemon]',
  describe: "Exit with 0 if this home's daemons are all ready, and otherwise with 1",
  builder: (command) => command.positional('daemon', DAEMON_ARGUMENT),
  async handler({ daemon }) {
    const rows = await ownHealth(new Home(), daemon);
    print(...rows.map(({ name, host, ready, reason }) => `${name} of ${host}: ${ready ? 'ready' : reason}`));
    if (rows.some(({ ready }) => !ready)) process.exitCode = 1;
  },
};

export const metricsCommand: CommandModule<object, { daemon?: Role; host?: string }> = {
  command: 'metrics [daemon]',
  describe: "Print every daemon's metrics, as Prometheus reads them",
  builder: (command) =>
    command
      .positional('daemon', DAEMON_ARGUMENT)
      .option('host', { type: 'string', requiresArg: true, describe: 'Only the daemons of this host' }),
  async handler({ daemon, host }) {
    print((await clusterMetrics(new Home(), { daemon, host })).trimEnd());
  },
};

export const doctorCommand: CommandModule<object, { json?: boolean }> = {
  command: 'doctor',
  describe: 'Check ports, network, disks, clocks, versions and interpreters',
  builder: { json: { type: 'boolean', describe: 'Rows of topic, level, text and remedy' } },
  async handler({ json }) {
    const findings = diagnose(await surveyCluster(new Home()));
    const lines = findings.flatMap(({ topic, level, text, remedy }) => {
      const margin = `${level.padEnd(8)} ${topic.padEnd(13)}`;
      return [margin + text, ...(remedy ? [`${' '.repeat(margin.length)}${remedy}`] : [])];
    });
    print(...(json ? [JSON.stringify(findings, null, 2)] : lines));
    if (findings.some(({ level }) => level === 'problem')) process.exitCode = 1;
  },
};
