import { basename, resolve } from 'node:path';
import { HowdahError } from '#base';

/** Takes the words after its name, and returns the exit code. */
export type Tool = (args: string[]) => Promise<number>;

// Each tool is loaded only when it is used, since most commands spend most of their time starting.
export const fsShell: Tool = async (args) => (await import('./shell/index.ts')).runFsShell(args);
export const streaming: Tool = async (args) => (await import('./streaming/index.ts')).runStreaming(args);
export const distcp: Tool = async (args) => (await import('./distcp/index.ts')).runDistcp(args);
const mapredJob: Tool = async (args) => (await import('./jobs/index.ts')).runMapredJob(args);
export const fsck: Tool = async (args) => (await import('./admin/fsck.ts')).runFsck(args);
export const admin: Tool = async (args) => (await import('./admin/admin.ts')).runAdmin(args);
const dfsadmin: Tool = async (args) => (await import('./admin/admin.ts')).runDfsAdmin(args);
const balancer: Tool = async (args) => (await import('./admin/admin.ts')).runBalancer(args);
const application: Tool = async (args) => (await import('./jobs/index.ts')).runYarnApplication(args);
const logs: Tool = async (args) => (await import('./jobs/index.ts')).runYarnLogs(args);
const getconf: Tool = async (args) => (await import('./getconf.ts')).runGetconf(args);
const namenode: Tool = async (args) => (await import('./namenode-format.ts')).runNamenodeFormat(args);
const version: Tool = async () => (await import('./about.ts')).printVersion();
const classpath: Tool = async (args) => (await import('./java/index.ts')).printClasspath(args);
export const java: Tool = async (args) => (await import('./java/index.ts')).runJavaTool(args);

/** The streaming jar is never opened, so scripts that name a path of some old installation keep working. */
const jar: Tool = async ([path, ...args]) => {
  if (path === undefined) throw new HowdahError('INVALID_ARGUMENT', 'Name a jar: hadoop jar JAR [ARGUMENTS]');
  // The shell leaves a pattern as it is when nothing matches, so hadoop-*streaming*.jar must pass too.
  if (/^hadoop.*streaming.*\.jar$/.test(basename(path))) return streaming(args);
  return (await import('./java/index.ts')).runJar(path, args);
};

/** With a package or a capital, so that a mistyped subcommand is not taken for one. */
const CLASS_NAME = /^(\p{Lu}|[\p{L}_]\w*\.)/u;

const STORAGE_TOOLS = { fsck, dfsadmin, balancer };

export const hadoop = launcher('hadoop', {
  fs: fsShell,
  dfs: fsShell,
  ...STORAGE_TOOLS,
  distcp,
  jar,
  job: mapredJob,
  namenode,
  classpath,
  version,
});
export const hdfs = launcher('hdfs', { dfs: fsShell, ...STORAGE_TOOLS, getconf, namenode, classpath, version });
export const mapred = launcher('mapred', { streaming, distcp, job: mapredJob, classpath, version });
export const yarn = launcher('yarn', { application, app: application, logs, jar, classpath, version });

/** One of Hadoop's four programs, each of which only chooses a tool. */
function launcher(program: string, tools: Record<string, Tool>): Tool {
  const usage = `Usage: ${program} SUBCOMMAND [ARGUMENTS]\nSubcommands: ${Object.keys(tools).join(', ')}\n`;
  const launch: Tool = async ([name, ...args]) => {
    if (name !== undefined && Object.hasOwn(tools, name)) return tools[name]!(args);
    if (program === 'hadoop' && CLASS_NAME.test(name ?? ''))
      return (await import('./java/index.ts')).runClass(name!, args);
    if (name === '--config') await requireOwnConfiguration(args[0] ?? '');
    if (name === '--config' || name === '--loglevel') return launch(args.slice(1));
    if (name === '--help' || name === '-help' || name === '-h') {
      process.stdout.write(usage);
      return 0;
    }
    process.stderr.write(name === undefined ? usage : `${program}: Howdah has no subcommand "${name}".\n${usage}`);
    return 1;
  };
  return launch;
}

/** Another directory describes another cluster, on which the command was meant to act. */
async function requireOwnConfiguration(directory: string): Promise<void> {
  const { siteDirectory } = new (await import('#cluster')).Home();
  if (resolve(directory) === siteDirectory) return;
  const message = `--config names ${directory}, but this cluster is configured in ${siteDirectory}. For extra settings, use -conf FILE.`;
  throw new HowdahError('INVALID_ARGUMENT', message);
}
