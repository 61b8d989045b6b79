import { mkdtemp, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { installedPath } from '#base';
import { jarsIn, JAVA_FILES, JAVA_REMEDY, javaProgram } from '#client';
import { Home, startCluster, stopCluster } from '#cluster';
import type { JavaInstallation } from './installation.ts';
import { runStep } from './programs.ts';

const ifMissing = JAVA_REMEDY;
const say = (): void => undefined;

/**
 * Most of a small job's time goes on loading classes, which a JVM can instead map from an archive. This runs a word
 * count on a throwaway cluster to learn which they are, and makes one archive for drivers and one for tasks.
 */
export async function archiveSharedClasses(installation: JavaInstallation): Promise<void> {
  const home = new Home(await mkdtemp(join(tmpdir(), 'howdah-rehearsal-')));
  const lists = { driver: home.path('driver.classes'), task: home.path('task.classes') };
  const dump = (list: string, archive: string, jars: string[]): Promise<void> =>
    runStep(
      javaProgram('java', process.env),
      [
        '-Xshare:dump',
        `-XX:SharedClassListFile=${list}`,
        `-XX:SharedArchiveFile=${archive}`,
        '-cp',
        jars.join(delimiter),
      ],
      { cwd: home.root, ifMissing },
    );
  try {
    await rehearse(home, installation, lists).finally(() => stopCluster(home, { say }));
    // A task finds the jars by this link, and the archive must name them as the task will.
    await symlink(installation.root, home.path(JAVA_FILES.runtime));
    const jars = jarsIn(installation.lib);
    const linked = jars.map((jar) => join(JAVA_FILES.runtime, 'lib', basename(jar)));
    await Promise.all([
      dump(lists.driver, installation.driverClasses, jars),
      dump(lists.task, installation.taskClasses, linked),
    ]);
  } finally {
    await rm(home.root, { recursive: true, force: true });
  }
}

async function rehearse(
  home: Home,
  installation: JavaInstallation,
  lists: { driver: string; task: string },
): Promise<void> {
  const { PATH, JAVA_HOME } = process.env;
  const env = { PATH, JAVA_HOME, HOWDAH_HOME: home.root, HOWDAH_JAVA_DIR: installation.root };
  const hadoop = (args: string[], variables = {}): Promise<void> =>
    runStep(home.hadoop('bin', 'hadoop'), args, { env: { ...env, ...variables }, ifMissing });
  // With one slot, one JVM runs every kind of task.
  await startCluster(home, { ports: 'auto', properties: { 'howdah.tasktracker.slots': '1' }, say });
  await hadoop(['fs', '-put', installedPath('package.json'), 'in']);
  const inTasks = `-Dmapred.child.java.opts=-XX:DumpLoadedClassList=${lists.task}`;
  await hadoop(['jar', installation.tool('mapreduce-examples'), 'wordcount', inTasks, 'in', 'out'], {
    HADOOP_OPTS: `-XX:DumpLoadedClassList=${lists.driver}`,
  });
}
