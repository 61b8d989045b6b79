import { mkdir } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import type { Contender, System } from '../../contender.ts';
import { Command } from '../../support/command.ts';
import { Daemon } from '../../support/daemon.ts';
import { LOOPBACK } from '../../support/free-ports.ts';
import { CORES, MIB, PEER_MEMORY_MIB } from '../../support/machine.ts';
import { requirePrograms } from '../../support/prerequisites.ts';
import type { Scratch } from '../../support/scratch.ts';
import { localOutput } from '../local-output.ts';
import { installPythonPackage } from '../python-package.ts';

export const SPARK_VERSION = '4.1.2';
const APIS = ['DataFrame', 'RDD'];

const SETTINGS = {
  'spark.master': `local[${CORES}]`,
  'spark.app.name': 'benchmark',
  'spark.driver.host': LOOPBACK,
  'spark.driver.bindAddress': LOOPBACK,
  'spark.ui.enabled': false,
  'spark.log.level': 'WARN',
  'spark.serializer': 'org.apache.spark.serializer.KryoSerializer',
  'spark.default.parallelism': CORES,
  'spark.sql.shuffle.partitions': CORES,
  // The shuffle stays in the page cache, so compressing it would only cost time.
  'spark.shuffle.compress': false,
  // Splits as large as on HDFS leave the RDD word count less to shuffle.
  'spark.hadoop.fs.local.block.size': 128 * MIB,
};

/** Spark reaches into these packages of the JDK. */
const OPENED_PACKAGES = ['java.lang', 'java.lang.invoke', 'java.nio', 'java.util', 'sun.nio.ch', 'sun.util.calendar'];

/** Returns Spark's class path. The PyPI package supplies only the jars: no job runs in Python. */
export async function installSpark(): Promise<string> {
  requirePrograms('Spark', ['java', 'javac']);
  const python = await installPythonPackage('pyspark', SPARK_VERSION);
  const { stdout } = await new Command(python, ['-c', 'import sysconfig; print(sysconfig.get_path("purelib"))']).run();
  return join(stdout.toString().trim(), 'pyspark', 'jars', '*');
}

/** One JVM serves every run, and does each job once untimed, so that Spark is measured warm. */
export async function startSpark(scratch: Scratch): Promise<System> {
  const spark = new Daemon('Spark', await compileDriver(join(scratch.directory, 'spark')));
  scratch.onClose(() => spark.stop());

  const output = join(scratch.directory, 'spark-output');
  return {
    async prepare({ task, input }): Promise<Contender[]> {
      const contenders = APIS.map((api): Contender => ({
        label: `Spark ${SPARK_VERSION}, ${api}`,
        run: () => spark.request([api, task, input.path, output]),
        ...localOutput(output),
      }));
      for (const contender of contenders) {
        await contender.run();
        await contender.removeOutput();
      }
      return contenders;
    },
  };
}

/** Returns the command that runs the compiled driver. */
async function compileDriver(directory: string): Promise<Command> {
  const jars = await installSpark();
  const source = join(import.meta.dirname, 'SparkJobs.java');
  await mkdir(directory);
  await new Command('javac', ['-proc:none', '-cp', jars, '-d', directory, source]).run();
  const options = [
    `-Xmx${PEER_MEMORY_MIB}m`,
    '-XX:+UseParallelGC',
    `-Djava.io.tmpdir=${directory}`,
    ...OPENED_PACKAGES.map((name) => `--add-opens=java.base/${name}=ALL-UNNAMED`),
    ...Object.entries(SETTINGS).map(([key, value]) => `-D${key}=${value}`),
  ];
  return new Command('java', [...options, '-cp', [directory, jars].join(delimiter), 'SparkJobs'], {
    cwd: directory,
    env: { SPARK_LOCAL_IP: LOOPBACK },
  });
}
