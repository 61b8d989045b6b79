import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { Socket } from 'node:net';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { messageOf } from '#base';
import { JAVA_FILES, javaProgram, sharedClassesOptions } from '#client';
import { ProgramError } from '../failure.ts';
import { takePipe } from '../streaming/pipes.ts';

const MAIN_CLASS = 'org.apache.hadoop.mapred.TaskJvm';

export interface JvmLaunch {
  options: readonly string[];
  classPath: readonly string[];
  directory: string;
  environment: NodeJS.ProcessEnv;
}

/** What the adapter says. */
export type JvmMessage =
  | { type: 'progress'; fraction: number; note: string; counters: { group: string; name: string; long: string }[] }
  | { type: 'commit'; repeatable: boolean }
  | { type: 'done'; reusable: boolean }
  | { type: 'failed'; trace: string };

/** A JVM that runs the adapter. They talk on descriptors 3 and 4, since the usual ones belong to the job's code. */
export class Jvm {
  private readonly lines: AsyncIterator<string>;

  private constructor(
    private readonly child: ChildProcess,
    private readonly input: Socket,
    output: Socket,
  ) {
    this.lines = createInterface(output)[Symbol.asyncIterator]();
    input.on('error', () => undefined);
    child.on('exit', endAlike);
  }

  static async start({ options, classPath, directory, environment }: JvmLaunch): Promise<Jvm> {
    const [requests, replies] = [await takePipe(), await takePipe()];
    const ours = [
      ...sharedClassesOptions(join(JAVA_FILES.runtime, JAVA_FILES.sharedClasses)),
      // A slot is one core, where the other collectors only add threads. Two choices would be an error.
      ...(options.some((option) => /^-XX:\+Use\w+GC$/.test(option)) ? [] : ['-XX:+UseSerialGC']),
    ];
    const child = spawn(javaProgram('java', environment), [...ours, ...options, MAIN_CLASS], {
      cwd: directory,
      env: { ...environment, PWD: directory, CLASSPATH: classPath.join(delimiter) },
      stdio: ['ignore', 'inherit', 'inherit', requests.readFd, replies.writeFd],
    });
    for (const fd of [requests.readFd, replies.writeFd]) closeSync(fd);
    await once(child, 'spawn').catch((error: unknown) => {
      const advice = 'Each worker needs Java 17 or 21 (Debian: apt install default-jre-headless).';
      throw new ProgramError(`Java could not be started: ${messageOf(error)}.`, advice, '', true);
    });
    const input = new Socket({ fd: requests.writeFd, readable: false });
    return new Jvm(child, input, new Socket({ fd: replies.readFd, writable: false }));
  }

  send(message: object): void {
    this.input.write(`${JSON.stringify(message)}\n`);
  }

  /** It never settles if the JVM dies, since this process then does too. */
  async receive(): Promise<JvmMessage> {
    const { done, value } = (await this.lines.next()) as IteratorResult<string, undefined>;
    return done ? new Promise(() => undefined) : (JSON.parse(value) as JvmMessage);
  }

  async stop(): Promise<void> {
    this.child.off('exit', endAlike).kill('SIGKILL');
    this.input.destroy();
    await once(this.child, 'exit');
  }
}

/** The tracker then reports the JVM's end, with its last words, as it would this process's own. */
function endAlike(code: number | null, signal: NodeJS.Signals | null): void {
  if (signal) process.kill(process.pid, signal);
  process.exit(code ?? 1);
}
