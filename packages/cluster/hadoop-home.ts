import { existsSync, readFileSync } from 'node:fs';
import { mkdir, readlink, symlink } from 'node:fs/promises';
import { delimiter, dirname, join, resolve } from 'node:path';
import { errnoOf, HowdahError, writeFileDurably } from '#base';
import { applicationIdOf, localFault } from '#client';
import { HOWDAH_SCRIPT, shellQuote } from './hints.ts';
import { Home } from './home.ts';
import { addressesOf, isJoined, readLayout } from './layout.ts';
import { secureWebUrl } from './network/join-token.ts';
import { configuredPorts } from './ports.ts';
import { SITE_FILES, siteSettings } from './site-settings.ts';

/** The release whose behaviour Howdah follows. Clients choose their commands by this number. */
export const HADOOP_VERSION = '3.5.0';

const STREAMING_JAR = `hadoop-streaming-${HADOOP_VERSION}.jar`;
/** Where Hadoop 2 and later keep the jar, and where Hadoop 1 did. */
const JAR_DIRECTORIES = ['share/hadoop/tools/lib', 'contrib/streaming'] as const;
/** Only a zip file's end record: the jar is recognised by its name. */
const EMPTY_JAR = `PK\x05\x06${'\0'.repeat(18)}`;

/** Each shim, and the `howdah` command that it stands for. */
const COMMANDS = { hadoop: 'hadoop', hdfs: 'hdfs', mapred: 'mapred', yarn: 'yarn', jps: 'jps' };
const CONTROL_SCRIPTS = {
  'start-all.sh': 'start',
  'start-dfs.sh': 'start --only storage',
  'start-yarn.sh': 'start --only jobs',
  'start-mapred.sh': 'start --only jobs',
  'stop-all.sh': 'stop',
  'stop-dfs.sh': 'stop --only storage',
  'stop-yarn.sh': 'stop --only jobs',
  'stop-mapred.sh': 'stop --only jobs',
};

const EMPTY_SITE_FILE = `<?xml version="1.0" encoding="UTF-8"?>
<!-- Howdah needs no settings, and never rewrites this file. Daemons read it when they start. -->
<configuration>
</configuration>
`;
const HADOOP_ENV = `# This file is here for instructions that edit it. Howdah does not read it.\n`;

/** Brings the shims up to date with this installation, and adds whichever of the user's files are missing. */
export async function layOutHadoopHome(home: Home): Promise<void> {
  const pinned = `export HOWDAH_HOME=${shellQuote(home.root)}\nunset NODE_EXTRA_CA_CERTS`;
  // Unlike Hadoop's commands, howdah itself goes by the caller's HOWDAH_HOME.
  const unpinned = `[ -n "$HOWDAH_HOME" ] || export HOWDAH_HOME=${shellQuote(home.root)}`;
  const shimsIn = (directory: string, commands: Record<string, string>): Promise<void>[] =>
    Object.entries(commands).map(([name, command]) =>
      writeShim(home.hadoop(directory, name), pinned, `${command} "$@"`),
    );
  await Promise.all([
    ...shimsIn('bin', { ...COMMANDS, ...CONTROL_SCRIPTS }),
    ...shimsIn('sbin', CONTROL_SCRIPTS),
    writeShim(home.hadoop('bin', 'howdah'), unpinned, '"$@"'),
    ...SITE_FILES.map((name) => writeIfMissing(join(home.siteDirectory, name), EMPTY_SITE_FILE)),
    writeIfMissing(join(home.siteDirectory, 'hadoop-env.sh'), HADOOP_ENV),
    ...JAR_DIRECTORIES.map((directory) => writeIfMissing(home.hadoop(directory, STREAMING_JAR), EMPTY_JAR)),
  ]);
}

/** The variables by which Hadoop's users and clients find a cluster. */
export function hadoopEnvironment(home: Home, path = process.env.PATH ?? '/usr/bin:/bin'): Record<string, string> {
  const bin = home.hadoop('bin');
  if (bin.includes(delimiter)) {
    throw new HowdahError('BAD_STATE', `PATH cannot hold ${bin}, because of its colon. Use howdah link DIR instead.`);
  }
  const urls = clusterUrls(home);
  return {
    PATH: [bin, ...path.split(delimiter).filter((entry) => entry !== bin)].join(delimiter),
    HOWDAH_HOME: home.root,
    HADOOP_HOME: home.hadoop(),
    HADOOP_CONF_DIR: home.siteDirectory,
    HADOOP_CMD: join(bin, 'hadoop'),
    HADOOP_STREAMING: home.hadoop(JAR_DIRECTORIES[0], STREAMING_JAR),
    HOWDAH_HDFS_URL: urls.hdfs,
    HOWDAH_WEB_URL: urls.web,
  };
}

export function clusterUrls(home: Home): { hdfs: string; web: string } {
  const ports = readLayout(home)?.ports ?? configuredPorts(siteSettings(home));
  return { hdfs: addressesOf(ports).fileSystemUri, web: `http://localhost:${ports.web}` };
}

/** A job's page, at the path that YARN gives it. */
export function trackingUrl(jobId: string, home = new Home()): string {
  const web = isJoined(readLayout(home)) ? secureWebUrl(home) : clusterUrls(home).web;
  return `${web}/proxy/${applicationIdOf(jobId)}/`;
}

/** Links the commands into a directory. Whatever else has one of their names there is kept, and reported. */
export async function linkCommands(home: Home, directory: string): Promise<{ linked: string[]; taken: string[] }> {
  const outcome = { linked: [] as string[], taken: [] as string[] };
  for (const name of ['howdah', ...Object.keys({ ...COMMANDS, ...CONTROL_SCRIPTS })]) {
    const [shim, link] = [home.hadoop('bin', name), resolve(directory, name)];
    try {
      await mkdir(directory, { recursive: true });
      await symlink(shim, link);
    } catch (error) {
      if (errnoOf(error) !== 'EEXIST') throw localFault(error, link);
    }
    const target = await readlink(link).catch(() => undefined);
    outcome[target === shim ? 'linked' : 'taken'].push(name);
  }
  return outcome;
}

/** It needs nothing from its environment or its own path, so it works from cron and through links. */
async function writeShim(path: string, setUp: string, args: string): Promise<void> {
  const script = `#!/bin/sh
# Written by Howdah, which replaces it at each start.
${setUp}
exec ${shellQuote(process.execPath)} ${shellQuote(HOWDAH_SCRIPT)} ${args}
`;
  if (!existsSync(path) || readFileSync(path, 'utf8') !== script) await write(path, script, 0o755);
}

async function writeIfMissing(path: string, content: string): Promise<void> {
  if (!existsSync(path)) await write(path, content, 0o644);
}

async function write(path: string, content: string, mode: number): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFileDurably(path, content, mode);
  } catch (error) {
    throw localFault(error, path);
  }
}
