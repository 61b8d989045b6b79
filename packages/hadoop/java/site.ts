import { existsSync, readFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFileDurably } from '#base';
import { javaConfigurationFiles, localFault } from '#client';
import { clientSettings, defaultsToLocalFiles, hadoopEnvironment, type Home } from '#cluster';
import { SETTINGS, type Properties } from '#config';

/** Where Hadoop's own defaults are slow or unsafe. Users' settings override these. */
const JAVA_DEFAULTS: Properties = {
  'io.file.buffer.size': '131072',
  // Hadoop's default moves files into the output as each task ends, so a crash can mix two attempts.
  'mapreduce.fileoutputcommitter.algorithm.version': '1',
  [SETTINGS.mergeWidth.name]: SETTINGS.mergeWidth.default,
  [SETTINGS.maxCounters.name]: SETTINGS.maxCounters.default,
};

/**
 * Returns a directory for the class path, whose site files hold the user's settings and the cluster's real address.
 * The user's own files are never rewritten, so they cannot name a port that `--ports auto` chose.
 */
export async function refreshJavaSite(home: Home): Promise<string> {
  const directory = home.path('cache', 'java-site');
  const settings = clientSettings({ home: home.root });
  const isStandalone = defaultsToLocalFiles(settings);
  const properties = {
    ...JAVA_DEFAULTS,
    'mapreduce.framework.name': isStandalone ? 'local' : 'yarn',
    ...settings.toProperties(),
    [SETTINGS.defaultFileSystem.name]: isStandalone ? 'file:///' : hadoopEnvironment(home).HOWDAH_HDFS_URL!,
  };
  try {
    await mkdir(directory, { recursive: true, mode: 0o700 });
    for (const [name, content] of Object.entries(javaConfigurationFiles(properties, 'INFO'))) {
      const path = join(directory, name);
      if (!existsSync(path) || readFileSync(path, 'utf8') !== content) await writeFileDurably(path, content);
    }
  } catch (error) {
    throw localFault(error, directory);
  }
  return directory;
}
