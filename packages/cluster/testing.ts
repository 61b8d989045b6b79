import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Connection } from '#client';
import type { Properties } from '#config';
import { connect } from './connect.ts';
import { hadoopEnvironment } from './hadoop-home.ts';
import { daemonStatuses, type DaemonStatus } from './health.ts';
import { HOWDAH_SCRIPT } from './hints.ts';
import { Home } from './home.ts';
import type { Service } from './roles.ts';
import { startCluster } from './start.ts';
import { stopCluster } from './stop.ts';

export type { DaemonStatus };

export interface TestClusterOptions {
  workers?: number;
  properties?: Properties;
  /** `storage` leaves out the daemons that run jobs. */
  only?: Service;
}

export interface CommandOptions {
  /** For standard input, which is otherwise empty. */
  input?: string | Uint8Array;
  cwd?: string;
  /** Added to the environment. */
  env?: Record<string, string | undefined>;
}

export interface CommandResult {
  /** `null` if a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
}

/** A throwaway cluster of real processes. */
export interface TestCluster {
  readonly home: string;
  /** This process's environment, with `howdah env` applied. */
  readonly env: Record<string, string | undefined>;
  /** Runs `howdah` with these arguments. */
  run(args: readonly string[], options?: CommandOptions): Promise<CommandResult>;
  /** Runs a script, which finds `howdah`, `hadoop` and the rest on its `PATH`. */
  bash(script: string, options?: CommandOptions): Promise<CommandResult>;
  /** The connection is closed by `stop`. */
  connect(properties?: Properties): Promise<Connection>;
  daemons(): Promise<DaemonStatus[]>;
  /** Starts whichever daemons are missing, and waits until all are ready. */
  start(): Promise<void>;
  /** Stops the daemons and deletes the home. */
  stop(): Promise<void>;
}

const silently = (): void => undefined;

/** Starts a cluster in a temporary home, on free ports, so that many can run at once. */
export async function startTestCluster(options: TestClusterOptions = {}): Promise<TestCluster> {
  const home = new Home(await mkdtemp(join(tmpdir(), 'howdah-')));
  const connections: Connection[] = [];
  const env = (): NodeJS.ProcessEnv => ({ ...process.env, NODE_EXTRA_CA_CERTS: undefined, ...hadoopEnvironment(home) });
  // Daemons are detached, so a test that forgot to stop them would leave them for ever.
  const stopAtExit = (): void => {
    spawnSync(process.execPath, [HOWDAH_SCRIPT, 'stop'], { env: { HOWDAH_HOME: home.root } });
    rmSync(home.root, { recursive: true, force: true });
  };

  const cluster: TestCluster = {
    home: home.root,
    get env() {
      return env();
    },
    run: (args, how) =>
      runProgram(process.execPath, [HOWDAH_SCRIPT, ...args], { ...how, env: { ...env(), ...how?.env } }),
    bash: (script, how) => runProgram('bash', ['-c', script], { ...how, env: { ...env(), ...how?.env } }),
    async connect(properties) {
      const connection = await connect({ home: home.root, properties });
      connections.push(connection);
      return connection;
    },
    daemons: () => daemonStatuses(home),
    async start() {
      await startCluster(home, { only: options.only, say: silently });
    },
    async stop() {
      for (const { channels } of connections.splice(0)) channels.close();
      await stopCluster(home, { say: silently });
      await rm(home.root, { recursive: true, force: true, maxRetries: 3 });
      process.off('exit', stopAtExit);
    },
  };

  process.on('exit', stopAtExit);
  try {
    await startCluster(home, { ...options, ports: 'auto', say: silently });
  } catch (error) {
    await cluster.stop();
    throw error;
  }
  return cluster;
}

/** Runs a program to its end, in exactly the environment given, and collects what it printed. */
export async function runProgram(
  program: string,
  args: readonly string[],
  { input, cwd, env }: CommandOptions = {},
): Promise<CommandResult> {
  // Bash reads ~/.bashrc when its input is a socket, as Node's pipes are, unless it is known to be nested.
  const child = spawn(program, args, { cwd, env: { SHLVL: '1', ...(env ?? process.env) } });
  // A program need not read its input.
  child.stdin.on('error', silently).end(input);
  const [stdout, stderr] = await Promise.all([buffer(child.stdout), buffer(child.stderr), once(child, 'close')]);
  return { code: child.exitCode, stdout: stdout.toString(), stderr: stderr.toString() };
}
export { startContainerCluster, type ContainerCluster, type ContainerClusterOptions } from './test-containers.ts';
export { testJob, type JobResult } from './test-job.ts';
