import { mkdir } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { cachedDirectory } from '../../support/cache.ts';
import { Command } from '../../support/command.ts';
import { requirePrograms } from '../../support/prerequisites.ts';

export const HADOOP_VERSION = '3.5.0';
/** The newest Streaming and examples jars that Maven could resolve. */
const TOOLS_VERSION = '3.4.2';
const COPY_DEPENDENCIES = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies';

export interface HadoopInstallation {
  readonly classPath: string;
  readonly examplesJar: string;
  readonly streamingJar: string;
}

/** Fetches Apache's jars through the user's Maven, unless they are cached. They include no native library. */
export async function installHadoop(): Promise<HadoopInstallation> {
  requirePrograms('Hadoop', ['java']);
  const home = await cachedDirectory(join('peers', `hadoop-${HADOOP_VERSION}`), async (directory) => {
    await fetchJars(join(directory, 'lib'));
    // The HDFS jar comes without its web pages, and the daemons will not start unless these directories exist.
    for (const application of ['hdfs', 'datanode', 'static']) {
      await mkdir(join(directory, 'resources', 'webapps', application), { recursive: true });
    }
  });
  return {
    classPath: [join(home, 'resources'), join(home, 'lib', '*')].join(delimiter),
    examplesJar: join(home, 'lib', `hadoop-mapreduce-examples-${TOOLS_VERSION}.jar`),
    streamingJar: join(home, 'lib', `hadoop-streaming-${TOOLS_VERSION}.jar`),
  };
}

export async function fetchJars(directory: string, pom = join(import.meta.dirname, 'pom.xml')): Promise<void> {
  requirePrograms('Installing Hadoop', ['mvn']);
  await new Command('mvn', [
    '--batch-mode',
    '--quiet',
    `--file=${pom}`,
    `-Dhadoop.version=${HADOOP_VERSION}`,
    `-Dhadoop.tools.version=${TOOLS_VERSION}`,
    '-DincludeScope=runtime',
    `-DoutputDirectory=${directory}`,
    COPY_DEPENDENCIES,
  ]).run();
}
