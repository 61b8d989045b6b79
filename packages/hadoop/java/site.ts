import { existsSync, readFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { installedPath, writeFileDurably } from '#base';
import { gatewayProperties, javaConfigurationFiles, localFault } from '#client';
import {
  addressesOf,
  clientSettings,
  clusterUrls,
  defaultsToLocalFiles,
  joinedUser,
  readLayout,
  type Home,
} from '#cluster';
import { SETTINGS, type Properties, type Settings } from '#config';
import type { JavaInstallation } from './installation.ts';

const CREDENTIAL_FILE = 'credential';

/** Where Hadoop's own defaults are slow or unsafe. Users' settings override these. */
const JAVA_DEFAULTS: Properties = {
  'io.file.buffer.size': '131072',
  // Hadoop's default moves files into the output as each task ends, so a crash can mix two attempts.
  'mapreduce.fileoutputcommitter.algorithm.version': '1',
  // The adapter is told of each change, so asking it costs nothing. It also prints failed attempts itself.
  'mapreduce.client.completion.pollinterval': '10',
  'mapreduce.client.progressmonitor.pollinterval': '10',
  'mapreduce.client.output.filter': 'NONE',
  'mapreduce.client.submit.file.replication': SETTINGS.replication.default,
  // Otherwise each submission tries to turn it off.
  'yarn.app.mapreduce.am.staging-dir.erasurecoding.enabled': 'true',
  [SETTINGS.mergeWidth.name]: SETTINGS.mergeWidth.default,
  [SETTINGS.maxCounters.name]: SETTINGS.maxCounters.default,
};

export function siteProperties(settings: Settings, fileSystemUri: string): Properties {
  const isStandalone = defaultsToLocalFiles(settings);
  return {
    ...JAVA_DEFAULTS,
    'mapreduce.framework.name': isStandalone ? 'local' : 'yarn',
    ...settings.toProperties(),
    // Howdah takes a unit after it, and Hadoop does not.
    ...(settings.isSet('taskTimeoutMs') && { [SETTINGS.taskTimeoutMs.name]: String(settings.get('taskTimeoutMs')) }),
    [SETTINGS.defaultFileSystem.name]: isStandalone ? 'file:///' : fileSystemUri,
    'howdah.gateway.uri': fileSystemUri,
  };
}

/**
 * Returns a directory for the class path, whose site files hold the user's settings and the cluster's real address.
 * The user's own files are never rewritten, so they cannot name a port that `--ports auto` chose.
 */
export async function refreshJavaSite(home: Home, installation: JavaInstallation): Promise<string> {
  const directory = home.path('cache', 'java-site');
  const variables = ['-uNODE_EXTRA_CA_CERTS', `HOWDAH_HOME=${home.root}`, `HOWDAH_JAVA_DIR=${installation.root}`];
  const bridge = ['env', ...variables, process.execPath, installedPath('dist/howdah.js'), 'java', 'bridge'];
  // A joined home may use a gateway that is not its own, which would otherwise go by the caller's OS account.
  const { credential } = joinedUser(home) ?? {};
  const layout = readLayout(home);
  const properties = {
    ...siteProperties(clientSettings({ home: home.root }), clusterUrls(home).hdfs),
    ...(credential &&
      layout &&
      gatewayProperties(addressesOf(layout.ports, layout.standing), join(directory, CREDENTIAL_FILE))),
    'howdah.bridge.command': JSON.stringify(bridge),
  };
  const files = { ...javaConfigurationFiles(properties, 'INFO'), ...(credential && { [CREDENTIAL_FILE]: credential }) };
  try {
    await mkdir(directory, { recursive: true, mode: 0o700 });
    for (const [name, content] of Object.entries(files)) {
      const path = join(directory, name);
      if (!existsSync(path) || readFileSync(path, 'utf8') !== content) await writeFileDurably(path, content);
    }
  } catch (error) {
    throw localFault(error, directory);
  }
  return directory;
}
