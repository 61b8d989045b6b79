import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startHadoop, type HadoopCluster } from '../../bench/peers/hadoop/index.ts';
import type { StockClient } from '../../bench/stock-client.ts';
import { Command } from '../../bench/support/command.ts';
import { Daemon } from '../../bench/support/daemon.ts';
import type { System } from './story.ts';

const ENVIRONMENT = { TZ: 'UTC', LC_ALL: 'C.UTF-8' };
const COMMAND_TIMEOUT_S = 300;

/** The client of ToolServer.java. It takes one command at a time, so no pipeline may hold two. */
const SHIM = String.raw`
exec 8<>"$SERVER/request" 9<>"$SERVER/reply"
hadoop() {
  local code
  cat >"$SERVER/stdin"
  printf '%s\0' "$@" >"$SERVER/words"
  echo >&8
  read -r -t ${COMMAND_TIMEOUT_S} code <&9 || kill $$
  cat "$SERVER/stdout"
  cat "$SERVER/stderr" >&2
  return "$code"
}`;

/** Runs `work` on real HDFS, with jobs under LocalJobRunner. */
export async function withHadoop<T>(work: (system: System) => Promise<T>): Promise<T> {
  // Each map allocates its whole sort buffer, however little it is given.
  const hadoop = await startHadoop({ settings: { 'mapreduce.task.io.sort.mb': 4 } });
  try {
    await hadoop.fs(['-mkdir', '/tmp']).run();
    return await withTools(hadoop, work);
  } finally {
    await hadoop.stop();
  }
}

/** Runs `work` with Hadoop's own commands, on whichever file system the client is set up for. */
export async function withTools<T>(
  hadoop: HadoopCluster | StockClient,
  work: (system: System) => Promise<T>,
): Promise<T> {
  const pipes = await mkdtemp(join(tmpdir(), 'howdah-tool-server-'));
  const directory = hadoop.workingDirectory;
  let server: Daemon | undefined;
  try {
    await new Command('mkfifo', ['request', 'reply'], { cwd: pipes }).run();
    await installServer(hadoop);
    const jvmOptions = ['-XX:TieredStopAtLevel=1'];
    server = new Daemon('The tool server', hadoop.java('ToolServer', [pipes], { env: ENVIRONMENT, jvmOptions }));
    const env = { ...ENVIRONMENT, SERVER: pipes, HADOOP_STREAMING: hadoop.installation.streamingJar, SHLVL: '1' };
    return await work({
      directory,
      bash: (script) => new Command('bash', ['-c', `${SHIM}\n${script}`], { cwd: directory, env }).run(),
    });
  } finally {
    await server?.stop();
    await rm(pipes, { recursive: true });
  }
}

/** The configuration directory is first on the class path, so a provider that is named there wins. */
async function installServer(hadoop: HadoopCluster | StockClient): Promise<void> {
  const classes = hadoop.configurationDirectory('local');
  const source = join(import.meta.dirname, 'ToolServer.java');
  await new Command('javac', ['-proc:none', '-cp', hadoop.installation.classPath, '-d', classes, source]).run();
  const services = join(classes, 'META-INF', 'services');
  await mkdir(services, { recursive: true });
  await writeFile(
    join(services, 'org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider'),
    'ToolServer$SplittingLocalRunner\n',
  );
}
