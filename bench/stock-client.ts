import { mkdir } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { JVM_OPTIONS, writeConfiguration, type Settings } from './peers/hadoop/configuration.ts';
import { installHadoop, type HadoopCommandOptions, type HadoopInstallation } from './peers/hadoop/index.ts';
import { Command } from './support/command.ts';

/** Apache's Java client, changed in nothing but the address of its file system. It has `HadoopCluster`'s methods. */
export class StockClient {
  private constructor(
    readonly installation: HadoopInstallation,
    private readonly directory: string,
  ) {}

  /** It keeps its files in `directory`. */
  static async of(fileSystemUrl: string, directory: string, settings: Settings = {}): Promise<StockClient> {
    const client = new StockClient(await installHadoop(), directory);
    await mkdir(client.workingDirectory, { recursive: true });
    await writeConfiguration(client.configurationDirectory(), { ...settings, 'fs.defaultFS': fileSystemUrl });
    return client;
  }

  get workingDirectory(): string {
    return join(this.directory, 'work');
  }

  configurationDirectory(): string {
    return join(this.directory, 'conf');
  }

  fs(args: readonly string[], options?: HadoopCommandOptions): Command {
    return this.java('org.apache.hadoop.fs.FsShell', args, options);
  }

  java(mainClass: string, args: readonly string[], options: HadoopCommandOptions = {}): Command {
    const { jvmOptions = [], classPath: more = [], ...commandOptions } = options;
    const classPath = [this.configurationDirectory(), this.installation.classPath, ...more].join(delimiter);
    return new Command('java', [...JVM_OPTIONS, ...jvmOptions, '-cp', classPath, mainClass, ...args], {
      cwd: this.workingDirectory,
      ...commandOptions,
    });
  }
}
