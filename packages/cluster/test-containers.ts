import type { StartedTestContainer } from 'testcontainers';
import { HowdahError, installedPath, messageOf } from '#base';
import type { CommandOptions, CommandResult } from './testing.ts';

const WEB_PORT = 9870;
const START_TIMEOUT_MS = 120_000;

export interface ContainerClusterOptions {
  /** By default 3. */
  workers?: number;
  /** Whether the image has R. */
  r?: boolean;
  /** Whether the image has Java, and Hadoop's jars. */
  java?: boolean;
}

/** A throwaway cluster from the package's docker-compose.yml. Commands run in the master's container, as the owner. */
export interface ContainerCluster {
  /** The web pages and WebHDFS, as this process reaches them. */
  readonly webUrl: string;
  /** Signs in there, as `Authorization: Bearer TOKEN`. */
  readonly token: string;
  /** Runs `howdah` with these arguments. */
  run(args: readonly string[], options?: CommandOptions): Promise<CommandResult>;
  /** Runs a script, which finds `howdah`, `hadoop` and the rest on its `PATH`. */
  bash(script: string, options?: CommandOptions): Promise<CommandResult>;
  /** Puts a directory of this machine, such as one of jobs, at an absolute path in the master's container. */
  copyIn(directory: string, target: string): Promise<void>;
  /** Ends a worker's container without warning. They are numbered from 1. */
  killWorker(number: number): Promise<void>;
  /** Removes the containers, their network and their volumes. */
  stop(): Promise<void>;
}

async function loadTestcontainers(): Promise<typeof import('testcontainers')> {
  const testcontainers = await import('testcontainers').catch((cause: unknown) => {
    throw new HowdahError('UNSUPPORTED', 'Containers need one more package: npm install --save-dev testcontainers', {
      cause,
    });
  });
  await testcontainers.getContainerRuntimeClient().catch((cause: unknown) => {
    const message = `No container engine answers (${messageOf(cause)}). Start Docker, or use startTestCluster.`;
    throw new HowdahError('UNAVAILABLE', message, { cause });
  });
  return testcontainers;
}

/** Builds the image, which takes some minutes the first time, and returns once every container is healthy. */
export async function startContainerCluster(options: ContainerClusterOptions = {}): Promise<ContainerCluster> {
  const { workers = 3, r = false, java = false } = options;
  const { DockerComposeEnvironment, Wait } = await loadTestcontainers();
  const compose = await new DockerComposeEnvironment(installedPath('.'), 'docker-compose.yml')
    .withBuild()
    .withEnvironment({
      HOWDAH_WORKERS: String(workers),
      HOWDAH_WITH_R: String(r),
      HOWDAH_WITH_JAVA: String(java),
      // Any free one, so that many clusters can run at once.
      HOWDAH_WEB_PORT: '0',
    })
    .withDefaultWaitStrategy(Wait.forHealthCheck())
    .withStartupTimeout(START_TIMEOUT_MS)
    .up();
  const stop = async (): Promise<void> => {
    await compose.down({ removeVolumes: true, timeout: 1000 });
  };
  try {
    const master = compose.getContainer('master-1');
    const execute = executorIn(master);
    const signIn = await execute(['howdah', 'token']);
    if (signIn.code !== 0) throw new HowdahError('BAD_STATE', `The cluster gave no token. ${signIn.stderr}`);
    return {
      webUrl: `http://127.0.0.1:${master.getMappedPort(WEB_PORT)}`,
      token: signIn.stdout.trim(),
      run: (args, how) => execute(['howdah', ...args], how),
      bash: (script, how) => execute(['bash', '-c', script], how),
      copyIn: (source, target) => master.copyDirectoriesToContainer([{ source, target }]),
      async killWorker(number) {
        await compose.getContainer(`worker-${number}`).stop({ timeout: 0, removeVolumes: false });
      },
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

function executorIn(
  container: StartedTestContainer,
): (words: string[], options?: CommandOptions) => Promise<CommandResult> {
  let inputs = 0;
  return async (words, { input, cwd, env = {} } = {}) => {
    // testcontainers gives a command no standard input, so that goes by way of a file.
    const inputPath = input === undefined ? '/dev/null' : `/tmp/howdah-input-${inputs++}`;
    if (input !== undefined) {
      await container.copyContentToContainer([{ content: Buffer.from(input), target: inputPath, mode: 0o644 }]);
    }
    const variables = Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined);
    const { exitCode, stdout, stderr } = await container.exec(['sh', '-c', 'exec "$@" <"$0"', inputPath, ...words], {
      env: Object.fromEntries(variables),
      ...(cwd !== undefined && { workingDir: cwd }),
    });
    return { code: exitCode, stdout, stderr };
  };
}
