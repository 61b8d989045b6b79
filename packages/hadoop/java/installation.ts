import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { HowdahError, installedPath } from '#base';
import { JAVA_FILES } from '#client';
import { HADOOP_VERSION, Home, howdahCommand } from '#cluster';

/** Apache's jars of ready-made jobs. They stay off the class path, as on Hadoop. */
export const TOOLS = ['streaming', 'mapreduce-examples'] as const;
export type Tool = (typeof TOOLS)[number];

/** The directory that `howdah java setup` fills. */
export class JavaInstallation {
  /** Apache's jars and the adapter. */
  readonly lib: string;
  /** What workers need, as one archive. */
  readonly runtime: string;
  /** The JVM's archives of the classes that a driver and a task load. */
  readonly driverClasses: string;
  readonly taskClasses: string;
  /** Holds the digest of the adapter that was compiled. */
  readonly stamp: string;

  constructor(readonly root = resolve(process.env.HOWDAH_JAVA_DIR || new Home().path('java'))) {
    this.lib = join(root, 'lib');
    this.runtime = join(root, 'runtime.tar');
    this.driverClasses = join(root, 'driver.jsa');
    this.taskClasses = join(root, JAVA_FILES.sharedClasses);
    this.stamp = join(root, 'adapter.sha256');
  }

  tool(name: Tool): string {
    return join(this.root, `hadoop-${name}.jar`);
  }

  /** Why it cannot be used, if it cannot. */
  problem(): string | undefined {
    const exists = existsSync(this.stamp);
    if (exists && readFileSync(this.stamp, 'utf8') === adapterDigest()) return undefined;
    const state = exists ? 'was set up by another release of Howdah' : 'is not set up';
    return `Java ${state} in ${this.root}. Run: ${howdahCommand()} java setup`;
  }

  require(): this {
    const problem = this.problem();
    if (problem !== undefined) throw new HowdahError('BAD_STATE', problem);
    return this;
  }
}

export function adapterSources(): string[] {
  const root = installedPath('java');
  const names = readdirSync(root, { recursive: true, encoding: 'utf8' });
  return names
    .filter((name) => name.endsWith('.java'))
    .sort()
    .map((name) => join(root, name));
}

export function adapterDigest(): string {
  const hash = createHash('sha256').update(HADOOP_VERSION);
  for (const path of adapterSources()) hash.update(readFileSync(path));
  return hash.digest('hex');
}
