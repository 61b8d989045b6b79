import { HADOOP_VERSION } from '#cluster';
import { print, say } from '../terminal.ts';
import { JavaInstallation } from './installation.ts';

const USAGE = `Usage: howdah java setup [--from FOLDER]

Makes hadoop jar and hadoop classpath work. It gets the client jars of Apache Hadoop ${HADOOP_VERSION} through Maven, or
from anywhere below FOLDER, and compiles Howdah's adapter. That needs a JDK, 17 or 21; workers need only a JRE.
It all goes to HOWDAH_JAVA_DIR, by default the directory java in HOWDAH_HOME.`;

/** `howdah java` */
export async function runJavaTool(args: readonly string[]): Promise<number> {
  const [command, option, folder, ...surplus] = args.flatMap((word) => word.split(/(?<=^--from)=/));
  if (command === 'bridge') return (await import('./bridge.ts')).runBridge();
  if (args.some((word) => /^--?h(elp)?$/.test(word))) {
    print(USAGE);
    return 0;
  }
  if (command !== 'setup' || surplus.length > 0 || (option !== undefined && (option !== '--from' || !folder))) {
    say(USAGE);
    return 1;
  }
  const installation = new JavaInstallation();
  await (await import('./setup.ts')).setUpJava(installation, folder);
  print(`Java is set up in ${installation.root}. To try it: hadoop jar hadoop-mapreduce-examples.jar pi 4 1000`);
  return 0;
}
