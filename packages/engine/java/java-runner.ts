import { Settings, type Properties } from '#config';
import { gatewayProperties, JAVA_FILES, type TaskConnection } from '#client';
import type { proto } from '#rpc';
import type { AttemptRequest } from '../protocol.ts';
import { variablesOfSettings } from '../streaming/environment.ts';
import { Jvm } from './jvm.ts';
import { JvmDirectory } from './jvm-directory.ts';

export type JavaRequest = AttemptRequest & { java: proto.JavaProgram };

/** What decides whether a JVM suits an attempt. */
interface Needs {
  options: readonly string[];
  variables: Properties;
}

/** A JVM of one job, with its directory. It is kept for the job's next attempt wherever that cannot be noticed. */
export class JavaRunner {
  private attemptsLeft: number;

  private constructor(
    readonly jvm: Jvm,
    private readonly directory: JvmDirectory,
    private readonly needs: Needs,
    /** What the adapter loads anew for each attempt. A JVM for one attempt has it on its own class path instead. */
    readonly reloadedClassPath: readonly string[],
    /** What no job may set otherwise. */
    readonly properties: Properties,
    attempts: number,
  ) {
    this.attemptsLeft = attempts - 1;
  }

  /** Takes over from `previous` if that suits, and stops it otherwise. */
  static async for(request: JavaRequest, connection: TaskConnection, previous?: JavaRunner): Promise<JavaRunner> {
    if (previous?.suits(request)) {
      previous.attemptsLeft--;
      previous.directory.prepareFor(request, connection);
      return previous;
    }
    await previous?.stop();
    return JavaRunner.start(request, connection);
  }

  /** No further attempt will use it. */
  retire(): void {
    this.attemptsLeft = 0;
  }

  private static async start(request: JavaRequest, connection: TaskConnection): Promise<JavaRunner> {
    const directory = new JvmDirectory(request.lastingDirectory);
    const properties = {
      ...gatewayProperties(connection.addresses, directory.credentialFile),
      'fs.file.impl': 'howdah.ForklessLocalFileSystem',
    };
    directory.writeSite({ ...request.java.site, ...properties });
    directory.prepareFor(request, connection);

    const needs = needsOf(request);
    const attempts = attemptsAllowed(request);
    const hadoop = [...directory.runtimeJars(), directory.site];
    const job = await directory.jobClassPath(request.java.classPath);
    const together = new Settings(request.properties).get('userClassesFirst')
      ? [...job, ...hadoop]
      : [...hadoop, ...job];
    const jvm = await Jvm.start({
      options: [
        `-Djava.io.tmpdir=${directory.temporary}`,
        `-Dhadoop.home.dir=${directory.work}/${JAVA_FILES.runtime}`,
        ...needs.options,
      ],
      classPath: attempts === 1 ? together : hadoop,
      directory: directory.work,
      environment: {
        ...process.env,
        ...needs.variables,
        TMPDIR: directory.temporary,
        HOWDAH_TASK_CONNECTION: directory.connectionFile,
      },
    });
    return new JavaRunner(jvm, directory, needs, attempts === 1 ? [] : job, properties, attempts);
  }

  private suits(request: JavaRequest): boolean {
    if (this.attemptsLeft === 0 || attemptsAllowed(request) === 1) return false;
    return request.assignment.ending !== null || JSON.stringify(needsOf(request)) === JSON.stringify(this.needs);
  }

  private async stop(): Promise<void> {
    await this.jvm.stop();
    this.directory.remove();
  }
}

function needsOf({ assignment, java, properties }: JavaRequest): Needs {
  const kind = assignment.kind === 'REDUCE' ? 'REDUCE' : 'MAP';
  return {
    options: kind === 'REDUCE' ? java.reduceJvmOptions : java.mapJvmOptions,
    variables: variablesOfSettings(new Settings(properties), kind, process.env),
  };
}

/** A task's second attempt gets a JVM exactly as YARN's, in case it was the sharing that made the first one fail. */
function attemptsAllowed({ assignment, properties }: JavaRequest): number {
  const settings = new Settings(properties);
  if (!assignment.attemptId.endsWith('_0') || settings.get('userClassesFirst')) return 1;
  return settings.get('tasksPerJvm') < 1 ? Infinity : settings.get('tasksPerJvm');
}
