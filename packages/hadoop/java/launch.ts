import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { HowdahError } from '#base';
import { jarsIn, JAVA_REMEDY, javaProgram, printable, sharedClassesOptions } from '#client';
import { clientSettings, defaultsToLocalFiles, Home, howdahCommand, joinedUser, runningDaemons } from '#cluster';
import type { ForeignJob } from '../streaming/foreign-classes.ts';
import { print, say } from '../terminal.ts';
import { JavaInstallation } from './installation.ts';
import { explainSpawnFailure } from './programs.ts';
import { refreshJavaSite } from './site.ts';

/** `hadoop classpath [--glob]` */
export async function printClasspath(args: readonly string[]): Promise<number> {
  const expands = args[0] === '--glob';
  if (args.length > Number(expands)) throw new HowdahError('INVALID_ARGUMENT', 'Usage: hadoop classpath [--glob]');
  const installation = new JavaInstallation();
  const problem = installation.problem();
  if (problem !== undefined) {
    // Scripts that need no Java call this too, so it must not fail.
    say(problem);
    print(new Home().siteDirectory);
    return 0;
  }
  print(await classPathWith(expands ? jarsIn(installation.lib) : [join(installation.lib, '*')]));
  return 0;
}

/** `hadoop jar`. A path to Apache's examples that leads nowhere, as a tutorial's will, means those of the set-up. */
export function runJar(path: string, args: readonly string[]): Promise<number> {
  const home = new Home();
  const installation = new JavaInstallation().require();
  // Only a warning, since a jar may need no cluster. One that does would say no more than "Connection refused".
  if (runningDaemons(home).length === 0 && !joinedUser(home) && !defaultsToLocalFiles(clientSettings()))
    say(`The cluster in ${home.root} is not running; run ${howdahCommand()} start`);
  const meansExamples = !existsSync(path) && /^hadoop.*examples.*\.jar$/.test(basename(path));
  const jar = meansExamples ? installation.tool('mapreduce-examples') : path;
  return runClass('org.apache.hadoop.util.RunJar', [jar, ...args]);
}

/** Returns nothing, having said why, if the job cannot run that way. */
export async function runApacheStreaming({ className, args }: ForeignJob): Promise<number | undefined> {
  const installation = new JavaInstallation();
  const problem = args ? installation.problem() : 'That rules out --local, --overwrite and --directories-by-key.';
  if (problem === undefined) return runJar(installation.tool('streaming'), args!);
  say(`A job that names the class ${printable(className)} has to run in Java. ${problem}`);
  return undefined;
}

/** `hadoop CLASSNAME` */
export async function runClass(name: string, args: readonly string[]): Promise<number> {
  const { lib, driverClasses } = new JavaInstallation().require();
  const { HADOOP_OPTS = '', HADOOP_CLIENT_OPTS = '', HADOOP_HEAPSIZE, HADOOP_HEAPSIZE_MAX } = process.env;
  const heap = HADOOP_HEAPSIZE_MAX || HADOOP_HEAPSIZE;
  const options = [
    ...(existsSync(driverClasses) ? sharedClassesOptions(driverClasses) : []),
    `-Dhadoop.home.dir=${new Home().hadoop()}`,
    ...(heap ? [`-Xmx${heap.replace(/^\d+$/, '$&m')}`] : []),
    ...`${HADOOP_OPTS} ${HADOOP_CLIENT_OPTS}`.split(/\s+/).filter(Boolean),
  ];
  // Java would go by the OS account, which on a joined host need not be the user's name in the cluster.
  const env = {
    HADOOP_USER_NAME: joinedUser(new Home())?.user,
    ...process.env,
    CLASSPATH: await classPathWith(jarsIn(lib)),
  };
  const java = spawn(javaProgram('java', process.env), [...options, name, ...args], { env, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => java.kill(signal));
  await once(java, 'exit').catch((error: unknown) => {
    throw explainSpawnFailure(error, 'java', JAVA_REMEDY);
  });
  return java.exitCode ?? 128 + constants.signals[java.signalCode!];
}

async function classPathWith(jars: readonly string[]): Promise<string> {
  const { HADOOP_CLASSPATH, HADOOP_USER_CLASSPATH_FIRST } = process.env;
  const ours = [...jars, await refreshJavaSite(new Home(), new JavaInstallation())];
  const entries = HADOOP_USER_CLASSPATH_FIRST ? [HADOOP_CLASSPATH, ...ours] : [...ours, HADOOP_CLASSPATH];
  return entries.filter(Boolean).join(delimiter);
}
