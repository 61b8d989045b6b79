import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expandProperties, mergeProperties, readSiteFile, Settings, type Properties } from '#config';
import type { Home } from './home.ts';
import { loginName } from './identity.ts';
import { isJoined, readCharter, type Layout } from './layout.ts';

/** In the order that Hadoop reads them: a later one wins. */
export const SITE_FILES = ['core-site.xml', 'hdfs-site.xml', 'yarn-site.xml', 'mapred-site.xml'];

/** The site files, overridden by each layer in turn, with `${}` references expanded. */
export function siteSettings(home: Home, ...overrides: Properties[]): Settings {
  const files = SITE_FILES.map((name) => join(home.siteDirectory, name)).filter((path) => existsSync(path));
  const written = mergeProperties(...files.map((path) => readSiteFile(path)), ...overrides);
  const variables = {
    'user.name': loginName(),
    'user.home': homedir(),
    'hadoop.home.dir': home.hadoop(),
    'hadoop.tmp.dir': home.path('data'),
  };
  return new Settings(expandProperties(written, { variables, environment: process.env }));
}

/** A home's settings. On a joined host, the masters' come before all others. */
export function settingsOf(home: Home, layout: Layout | undefined, overrides: Properties = {}): Settings {
  const own = siteSettings(home, layout?.properties ?? {}, overrides);
  return isJoined(layout) ? new Settings(readCharter(home).properties, own.toProperties()) : own;
}
