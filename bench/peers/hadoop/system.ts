import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { MAP_SCRIPT, MAPPER_AND_REDUCER, REDUCE_SCRIPT } from '../../awk/scripts.ts';
import { callersContender } from '../../callers/contender.ts';
import { isShellTask, type Contender, type Job, type Purpose, type System } from '../../contender.ts';
import type { Input } from '../../inputs/input.ts';
import { mrjobContender } from '../../mrjob/contender.ts';
import { shellContender } from '../../shell-contender.ts';
import { Command } from '../../support/command.ts';
import { requirePrograms } from '../../support/prerequisites.ts';
import type { Scratch } from '../../support/scratch.ts';
import { startHadoop, type HadoopCluster, type HadoopCommandOptions } from './cluster.ts';
import type { Settings } from './configuration.ts';
import { HADOOP_VERSION } from './install.ts';
import { writeLauncher } from './launcher.ts';
import { LOCAL_RUNNER_HEAP, PUT_TREE_FLAGS, SMALL_JOB, STORAGE_TUNING, tuningFor } from './tuning.ts';

const INPUT = '/in';
const OUTPUT = '/out';
const EXAMPLE_PROGRAMS = { wordcount: 'wordcount', sort: 'terasort', jar: 'wordcount' } as const;

const RUNNERS: Record<string, HadoopCommandOptions> = {
  LocalJobRunner: { framework: 'local', jvmOptions: [LOCAL_RUNNER_HEAP] },
  YARN: { framework: 'yarn' },
};

const LABEL = `Hadoop ${HADOOP_VERSION}`;

/** Hadoop as a peer: each job runs both locally and on YARN, over the same HDFS. */
export async function startHadoopSystem(scratch: Scratch, { task, dataNodes }: Purpose): Promise<System> {
  const storageOnly = isShellTask(task) || task === 'metadata';
  const hadoop = await startHadoop(storageOnly ? { dataNodes, settings: STORAGE_TUNING } : { yarn: true });
  scratch.onClose(() => hadoop.stop());
  const directory = join(scratch.directory, 'hadoop-client');
  await mkdir(directory);

  return {
    async prepare({ input }): Promise<Contender[]> {
      const entrant = { label: LABEL, directory, input };
      if (isShellTask(task)) {
        const shell = { fs: hadoop.fs.bind(hadoop), fsck: hadoop.fsck.bind(hadoop), putTreeFlags: PUT_TREE_FLAGS };
        return [await shellContender(entrant, shell, task, dataNodes)];
      }
      if (task === 'metadata')
        return [await callersContender(entrant, await compileCallers(hadoop, directory), scratch)];
      if (task === 'ratings') {
        const target = {
          hadoop: await writeLauncher(hadoop, directory),
          streamingJar: hadoop.installation.streamingJar,
        };
        return [await mrjobContender({ ...entrant, label: `${LABEL}, YARN` }, target, asOptions(SMALL_JOB))];
      }
      await hadoop.fs(['-put', input.path, INPUT]).run();
      // The Java rows compare two clusters that run one jar.
      const runners = Object.entries(RUNNERS).filter(([runner]) => task !== 'jar' || runner === 'YARN');
      return runners.map(([runner, options]) => ({
        label: `${LABEL}, ${runner}`,
        run: () => jobCommand(hadoop, task, input, options).run(),
        readOutput: () => hadoop.fs(['-cat', `${OUTPUT}/part-*`]).stream(),
        removeOutput: () => hadoop.fs(['-rm', '-r', '-skipTrash', OUTPUT]).run(),
      }));
    },
  };
}

function jobCommand(hadoop: HadoopCluster, job: Job, input: Input, options: HadoopCommandOptions): Command {
  const tuning = asOptions(tuningFor(input.bytes));
  if (job === 'streaming') {
    const shippedFiles = ['-files', `${MAP_SCRIPT},${REDUCE_SCRIPT}`];
    const paths = ['-input', INPUT, '-output', OUTPUT];
    return hadoop.streaming([...tuning, ...shippedFiles, ...paths, ...MAPPER_AND_REDUCER], options);
  }
  return hadoop.jar(hadoop.installation.examplesJar, [EXAMPLE_PROGRAMS[job], ...tuning, INPUT, OUTPUT], options);
}

function asOptions(settings: Settings): string[] {
  return Object.entries(settings).map(([key, value]) => `-D${key}=${value}`);
}

/** Returns the command that runs the compiled program. */
export async function compileCallers(
  hadoop: Pick<HadoopCluster, 'installation' | 'java'>,
  directory: string,
): Promise<Command> {
  requirePrograms("Calling Hadoop's client library", ['javac']);
  const { classPath } = hadoop.installation;
  const source = join(import.meta.dirname, 'Callers.java');
  await new Command('javac', ['-proc:none', '-cp', classPath, '-d', directory, source]).run();
  return hadoop.java('Callers', [], { classPath: [directory] });
}
