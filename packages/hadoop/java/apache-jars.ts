import { readdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { HowdahError } from '#base';
import { localFault } from '#client';
import { HADOOP_VERSION } from '#cluster';
import { TOOLS, type Tool } from './installation.ts';
import { runStep } from './programs.ts';

/** These two hold only jobs, which run on the newer release. */
const TOOLS_VERSION = '3.4.2';
const COPY_DEPENDENCIES = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies';

const hadoop = (name: string, version = HADOOP_VERSION): string => `org.apache.hadoop:hadoop-${name}:${version}`;

/** Hadoop's client, with the libraries that it or users' jobs borrow, but none that only its servers use. */
const REQUIRED = [
  ...['annotations', 'auth', 'common', 'hdfs-client', 'yarn-api', 'yarn-common'].map((name) => hadoop(name)),
  ...['mapreduce-client-common', 'mapreduce-client-core'].map((name) => hadoop(name)),
  ...TOOLS.map((name) => hadoop(name, TOOLS_VERSION)),
  'org.apache.hadoop.thirdparty:hadoop-shaded-guava:1.5.0',
  'org.apache.hadoop.thirdparty:hadoop-shaded-protobuf_3_25:1.5.0',
  'ch.qos.reload4j:reload4j:1.2.22',
  'com.fasterxml.jackson.core:jackson-annotations:2.18.6',
  'com.fasterxml.jackson.core:jackson-core:2.18.6',
  'com.fasterxml.jackson.core:jackson-databind:2.18.6',
  'com.fasterxml.woodstox:woodstox-core:5.4.0',
  'com.google.code.gson:gson:2.9.0',
  'com.google.guava:failureaccess:1.0.3',
  'com.google.guava:guava:33.4.8-jre',
  'com.google.re2j:re2j:1.1',
  'commons-cli:commons-cli:1.9.0',
  'commons-codec:commons-codec:1.15',
  'commons-io:commons-io:2.16.1',
  'commons-logging:commons-logging:1.2',
  'commons-net:commons-net:3.9.0',
  'jakarta.servlet:jakarta.servlet-api:4.0.4',
  'jakarta.ws.rs:jakarta.ws.rs-api:2.1.6',
  'org.apache.avro:avro:1.11.5',
  'org.apache.commons:commons-collections4:4.4',
  'org.apache.commons:commons-compress:1.26.1',
  'org.apache.commons:commons-configuration2:2.10.1',
  'org.apache.commons:commons-lang3:3.18.0',
  'org.apache.commons:commons-math3:3.6.1',
  'org.apache.commons:commons-text:1.14.0',
  'org.apache.httpcomponents:httpclient:4.5.13',
  'org.apache.httpcomponents:httpcore:4.4.13',
  'org.codehaus.woodstox:stax2-api:4.2.1',
  'org.glassfish.jersey.core:jersey-common:2.46',
  'org.slf4j:slf4j-api:1.7.36',
  'org.slf4j:slf4j-reload4j:1.7.36',
  'org.xerial.snappy:snappy-java:1.1.10.4',
];

/** A folder may lack these. Jobs of the Hadoop 2 years expect commons-lang. */
const OPTIONAL = ['at.yawk.lz4:lz4-java:1.10.4', 'commons-lang:commons-lang:2.6'];

const JARS = [...REQUIRED, ...OPTIONAL].map((coordinates) => {
  const [group, artifact, version] = coordinates.split(':') as [string, string, string];
  return { group, artifact, version, isRequired: REQUIRED.includes(coordinates) };
});

/** Has the user's Maven, with its mirrors and its cache, put the jars in `directory`. */
export async function downloadJars(directory: string): Promise<void> {
  const alone = '<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>';
  const dependencies = JARS.map(
    ({ group, artifact, version }) =>
      `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version>${alone}</dependency>`,
  );
  const pom = `<project><modelVersion>4.0.0</modelVersion><groupId>howdah</groupId><artifactId>jars</artifactId>
<version>1</version><packaging>pom</packaging><dependencies>${dependencies.join('\n')}</dependencies></project>`;
  await writeFile(join(directory, 'pom.xml'), pom);
  await runStep('mvn', ['--batch-mode', '--quiet', '-DoutputDirectory=.', COPY_DEPENDENCIES], {
    cwd: directory,
    ifMissing: `Install Maven (Debian: apt install maven), or name a folder that holds Hadoop ${HADOOP_VERSION} with --from`,
  });
}

/** Finds the jars anywhere below `source`. Hadoop's own must be of the release that the adapter is written for. */
export async function findJars(source: string): Promise<{ path: string; tool: Tool | undefined }[]> {
  const paths = await readdir(source, { recursive: true }).catch((error: unknown) => {
    throw localFault(error, source);
  });
  const found = JARS.map((jar) => {
    const { artifact, version } = jar;
    const anyVersion = new RegExp(`^${artifact.replaceAll('.', '\\.')}(-\\d[\\w.]*(-jre)?)?\\.jar$`);
    const exact = paths.find((path) => basename(path) === `${artifact}-${version}.jar`);
    const isPinned = version === HADOOP_VERSION;
    return { ...jar, path: exact ?? paths.find((path) => !isPinned && anyVersion.test(basename(path))) };
  });
  const missing = found.filter(({ isRequired, path }) => isRequired && path === undefined);
  if (missing.length > 0) {
    const names = missing.slice(0, 3).map(({ artifact, version }) => `${artifact}-${version}.jar`);
    const message = `${source} lacks ${missing.length} of the jars of Hadoop ${HADOOP_VERSION}, such as ${names.join(', ')}.`;
    throw new HowdahError('NOT_FOUND', message);
  }
  return found.flatMap(({ artifact, path }) =>
    path === undefined ? [] : { path: join(source, path), tool: TOOLS.find((name) => artifact === `hadoop-${name}`) },
  );
}
