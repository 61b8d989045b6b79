import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { hadoopEnvironment, Home } from '#cluster';
import { MAP_SCRIPT, MAPPER_AND_REDUCER, REDUCE_SCRIPT } from './awk/scripts.ts';
import { callersContender } from './callers/contender.ts';
import { isShellTask, type Contender, type Job, type Purpose, type System } from './contender.ts';
import { mrjobContender } from './mrjob/contender.ts';
import { compileCallers } from './peers/hadoop/system.ts';
import { STORAGE_TUNING } from './peers/hadoop/tuning.ts';
import { shellContender } from './shell-contender.ts';
import { StockClient } from './stock-client.ts';
import { Command, type CommandOptions } from './support/command.ts';
import type { Scratch } from './support/scratch.ts';

const PROJECT_ROOT = join(import.meta.dirname, '..');
const ENTRY_POINT = join(PROJECT_ROOT, 'dist', 'howdah.js');
const INPUT = '/in';
const OUTPUT = '/out';

/** A home in a scratch directory. Whatever runs in it is stopped when that closes. */
export class HowdahHome extends Home {
  constructor(scratch: Scratch, name = 'howdah') {
    super(join(scratch.directory, name));
    if (!existsSync(ENTRY_POINT)) throw new Error(`${ENTRY_POINT} is missing. Run \`npm run build\`.`);
    scratch.onClose(() => this.howdah(['stop'], { uninterruptible: true }).run());
  }

  howdah(args: readonly string[], options?: CommandOptions): Command {
    return this.node([ENTRY_POINT, ...args], options);
  }

  /** One of the benchmark's own programs, which uses the client library. */
  program(script: string): Command {
    return this.node(['--import', 'tsx', join(import.meta.dirname, script)]);
  }

  private node(args: string[], options?: CommandOptions): Command {
    return new Command(process.execPath, args, { cwd: PROJECT_ROOT, env: { HOWDAH_HOME: this.root }, ...options });
  }
}

/** A cluster with default settings, driven through the command line as a user would. */
export async function startHowdah(
  scratch: Scratch,
  { task, dataNodes = 1, stockClient, wire }: Purpose,
): Promise<System> {
  const home = new HowdahHome(scratch, wire);
  const start = wire === 'tls' ? ['init', '--address', 'localhost'] : ['start'];
  const settings = wire ? ['-Ddfs.client.read.shortcircuit=false'] : [];
  await home
    .howdah([...start, '--ports', 'auto', '--workers', String(dataNodes), ...settings], { uninterruptible: true })
    .run();
  const fs = (args: readonly string[]): Command => home.howdah(['fs', ...args]);
  const directory = `${home.root}-client`;
  await mkdir(directory);
  if (task === 'jar') await home.howdah(['java', 'setup']).run();

  return {
    async prepare({ input }): Promise<Contender[]> {
      const entrant = { label: wire === 'plain' ? 'Howdah without TLS' : 'Howdah', directory, input };
      const stock = stockClient
        ? await StockClient.of(hadoopEnvironment(home).HOWDAH_HDFS_URL!, directory, STORAGE_TUNING)
        : undefined;
      if (isShellTask(task)) {
        const shell = {
          fs: stock?.fs.bind(stock) ?? fs,
          fsck: (path: string) => home.howdah(['fsck', path]),
          putTreeFlags: [],
        };
        return [await shellContender(entrant, shell, task, dataNodes)];
      }
      if (task === 'metadata') {
        const program = stock ? await compileCallers(stock, directory) : home.program('callers/howdah.ts');
        return [await callersContender(entrant, program, scratch)];
      }
      if (task === 'ratings') {
        const { HADOOP_CMD, HADOOP_STREAMING } = hadoopEnvironment(home);
        return [await mrjobContender(entrant, { hadoop: HADOOP_CMD!, streamingJar: HADOOP_STREAMING! })];
      }
      await fs(['-put', input.path, INPUT]).run();
      return [
        {
          label: entrant.label,
          run: () => home.howdah(jobArguments(task)).run(),
          readOutput: () => fs(['-cat', `${OUTPUT}/part-*`]).stream(),
          removeOutput: () => fs(['-rm', '-r', '-skipTrash', OUTPUT]).run(),
        },
      ];
    },
  };
}

function jobArguments(job: Job): string[] {
  if (job === 'jar') return ['hadoop', 'jar', 'hadoop-mapreduce-examples.jar', 'wordcount', INPUT, OUTPUT];
  if (job !== 'streaming') return ['run', `examples/${job}.ts`, INPUT, OUTPUT];
  const shippedFiles = ['-file', MAP_SCRIPT, '-file', REDUCE_SCRIPT];
  return ['streaming', '-input', INPUT, '-output', OUTPUT, ...MAPPER_AND_REDUCER, ...shippedFiles];
}
