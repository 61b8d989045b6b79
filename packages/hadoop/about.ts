import { HADOOP_VERSION, howdahVersion } from '#cluster';

/** Clients read the number on the first line. */
export function printVersion(): number {
  process.stdout.write(
    `Hadoop ${HADOOP_VERSION}\nThis is Howdah ${howdahVersion()}, which follows that release's command line.\n`,
  );
  return 0;
}
