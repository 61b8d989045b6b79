import { admin, distcp, fsck, fsShell, hadoop, hdfs, java, mapred, streaming, yarn, type Tool } from '#hadoop';
import { runToExit } from './exit.ts';

/** How `howdah start` runs each daemon. */
const daemon: Tool = async (args) => {
  await (await import('#cluster')).runLaunched(args);
  return 0;
};

/** These have a syntax of their own, and loading yargs would take longer than most of them run. */
const WITHOUT_YARGS = new Map(
  Object.entries({ fs: fsShell, distcp, fsck, admin, streaming, java, hadoop, hdfs, mapred, yarn, daemon }),
);

const words = process.argv.slice(2);
await runToExit(async () => {
  const tool = WITHOUT_YARGS.get(words[0] ?? '');
  return tool ? tool(words.slice(1)) : (await import('./command-line.ts')).runCommandLine(words);
});
