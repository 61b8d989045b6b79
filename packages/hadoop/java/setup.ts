import { copyFile, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { basename, delimiter, join } from 'node:path';
import { writeFileDurably } from '#base';
import { jarsIn, JAVA_REMEDY, javaProgram, localFault } from '#client';
import { HADOOP_VERSION } from '#cluster';
import { say } from '../terminal.ts';
import { downloadJars, findJars } from './apache-jars.ts';
import { adapterDigest, adapterSources, type JavaInstallation } from './installation.ts';
import { runStep } from './programs.ts';

const JDK = { ifMissing: JAVA_REMEDY };

/** Gets Apache's jars, from Maven or from a folder, and compiles the adapter against them. It needs no cluster. */
export async function setUpJava(installation: JavaInstallation, folder: string | undefined): Promise<void> {
  const { root, lib, stamp } = installation;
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
    await rm(stamp, { force: true });
    await rm(lib, { recursive: true, force: true });
    await rename(join(work, 'lib'), lib);
    await writeFileDurably(stamp, adapterDigest(), 0o644);
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

async function compileAdapter(lib: string, classes: string): Promise<void> {
  const options = ['--release', '17', '-proc:none', '-nowarn', '-cp', jarsIn(lib).join(delimiter), '-d', classes];
  await runStep(javaProgram('javac', process.env), [...options, ...adapterSources()], JDK);
  const jar = ['--create', '--file', join(lib, 'howdah-adapter.jar'), '-C', classes, '.'];
  await runStep(javaProgram('jar', process.env), jar, JDK);
}
