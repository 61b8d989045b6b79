import { copyFile, mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { basename, delimiter, join } from 'node:path';
import { writeFileDurably } from '#base';
import { jarsIn, JAVA_REMEDY, javaProgram, localFault } from '#client';
import { HADOOP_VERSION } from '#cluster';
import { say } from '../terminal.ts';
import { downloadJars, findJars } from './apache-jars.ts';
import { adapterDigest, adapterSources, type JavaInstallation } from './installation.ts';
import { runStep } from './programs.ts';
import { archiveSharedClasses } from './shared-classes.ts';

const JDK = { ifMissing: JAVA_REMEDY };

/** Gets Apache's jars, from Maven or from a folder, and compiles the adapter against them. It needs no cluster. */
export async function setUpJava(installation: JavaInstallation, folder: string | undefined): Promise<void> {
  const { root, lib, stamp, driverClasses, taskClasses } = installation;
  await runStep(javaProgram('javac', process.env), ['--release', '17', '--version'], JDK);
  const work = await mkdir(root, { recursive: true })
    .then(() => mkdtemp(join(root, 'work-')))
    .catch((error: unknown) => Promise.reject(localFault(error, root)));
  try {
    if (folder === undefined) {
      say(`Getting the jars of Apache Hadoop ${HADOOP_VERSION} through Maven.`);
      await downloadJars(work);
    }
    const jars = await findJars(folder ?? work);
    // Gathered apart first, since the folder may be this very installation.
    await mkdir(join(work, 'lib'));
    for (const { path, tool } of jars)
      await copyFile(path, tool ? installation.tool(tool) : join(work, 'lib', basename(path)));
    say('Compiling the adapter.');
    await compileAdapter(join(work, 'lib'), join(work, 'classes'));
    for (const old of [stamp, lib, driverClasses, taskClasses]) await rm(old, { recursive: true, force: true });
    await rename(join(work, 'lib'), lib);
    await packRuntime(installation, work, [lib]);
    await writeFileDurably(stamp, adapterDigest(), 0o644);

    say('Running a small job on a throwaway cluster, to check the set-up and to make JVMs start faster.');
    await archiveSharedClasses(installation);
    await packRuntime(installation, work, [lib, taskClasses]);
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

async function packRuntime({ root, runtime }: JavaInstallation, work: string, parts: string[]): Promise<void> {
  const packed = join(work, basename(runtime));
  await runStep('tar', ['-cf', packed, ...parts.map((path) => basename(path))], { cwd: root, ifMissing: 'Install it' });
  await rename(packed, runtime);
}

async function compileAdapter(lib: string, classes: string): Promise<void> {
  const options = ['--release', '17', '-proc:none', '-nowarn', '-cp', jarsIn(lib).join(delimiter), '-d', classes];
  await runStep(javaProgram('javac', process.env), [...options, ...adapterSources()], JDK);
  const services = join(classes, 'META-INF', 'services');
  await mkdir(services, { recursive: true });
  await writeFile(join(services, 'org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider'), 'howdah.Provider\n');
  const jar = ['--create', '--file', join(lib, 'howdah-adapter.jar'), '-C', classes, '.'];
  await runStep(javaProgram('jar', process.env), jar, JDK);
}
