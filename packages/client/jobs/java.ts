import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Properties } from '#config';
import type { ClusterAddresses } from '#rpc';
import { splitUri } from '../fs/file-systems.ts';

// What the JVM of a job's driver and those of its tasks have in common.

/** Below a user's home directory, where the files of each job wait while it runs. */
export const JAVA_STAGING = '.staging';

/** The names under which a job ships what the adapter needs. */
export const JAVA_FILES = {
  runtime: '.howdah-java',
  /** In the runtime. */
  sharedClasses: 'tasks.jsa',
  jar: 'job.jar',
  configuration: 'job.xml',
  splits: '.job.split',
  secrets: '.job.secrets',
} as const;

export const JAVA_REMEDY = 'Install Java 17 or 21 (Debian: apt install default-jdk-headless)';

/** A JAVA_HOME that was copied from a tutorial, or from another host, may hold no Java here. Then PATH decides. */
export function javaProgram(name: 'java' | 'javac' | 'jar', { JAVA_HOME }: NodeJS.ProcessEnv): string {
  const path = JAVA_HOME && join(JAVA_HOME, 'bin', name);
  return path && existsSync(path) ? path : name;
}

/** In an order that is the same on every host, since the JVM checks it against its archive of shared classes. */
export function jarsIn(directory: string): string[] {
  const names = existsSync(directory) ? readdirSync(directory) : [];
  return names
    .filter((name) => /\.jar$/i.test(name))
    .sort()
    .map((name) => join(directory, name));
}

/** A JVM that the archive does not suit, such as one of another build, starts without it and says nothing. */
export function sharedClassesOptions(archive: string): string[] {
  return [`-XX:SharedArchiveFile=${archive}`, '-Xshare:auto', '-Xlog:cds*=off', '-XX:-UsePerfData'];
}

/** These make Hadoop's client go to this machine's gateway, and show it the credential in that file. */
export function gatewayProperties(addresses: ClusterAddresses, credentialFile: string): Properties {
  const { fileSystemUri, fileSystemAlias, namenode } = addresses;
  const authorities = [namenode, ...(fileSystemAlias ? [splitUri(fileSystemAlias).authority] : [])];
  return {
    'fs.hdfs.impl': 'org.apache.hadoop.hdfs.GatewayFileSystem',
    'fs.AbstractFileSystem.hdfs.impl': 'org.apache.hadoop.hdfs.GatewayFileSystem$ForFileContext',
    'howdah.gateway.uri': fileSystemUri,
    'howdah.gateway.cluster.hosts': authorities.map((authority) => authority.replace(/:\d+$/, '')).join(','),
    'howdah.gateway.credential.file': credentialFile,
  };
}

/** The files by which a JVM that has them on its class path takes these settings, and logs to stderr. */
export function javaConfigurationFiles(properties: Properties, hadoopLogLevel: 'INFO' | 'WARN'): Properties {
  const escaped = (text: string): string => text.replace(/[&<>\r]/g, (character) => `&#${character.charCodeAt(0)};`);
  const entries = Object.entries(properties).map(
    ([name, value]) => `<property><name>${escaped(name)}</name><value>${escaped(value)}</value></property>\n`,
  );
  const site = `<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by Howdah, which replaces it. Edit the files in HADOOP_CONF_DIR instead. -->
<configuration>
${entries.join('')}</configuration>
`;
  const logging = `log4j.rootLogger=INFO,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %p %c{2}: %m%n
log4j.logger.org.apache.hadoop=${hadoopLogLevel}
log4j.logger.org.apache.hadoop.conf.Configuration.deprecation=WARN
log4j.logger.org.apache.hadoop.mapred.JobConf=WARN
log4j.logger.org.apache.hadoop.util.NativeCodeLoader=ERROR
`;
  // Hadoop reads each part's defaults after the site file of the part before, so each must say it all.
  const parts = ['core', 'hdfs', 'mapred', 'yarn'];
  return { ...Object.fromEntries(parts.map((part) => [`${part}-site.xml`, site])), 'log4j.properties': logging };
}
