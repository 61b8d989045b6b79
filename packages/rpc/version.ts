import { readFileSync } from 'node:fs';
import { installedPath } from '#base';

let version: string | undefined;

/** Read once, so that a running daemon goes on giving its own after an upgrade has replaced the files. */
export function howdahVersion(): string {
  return (version ??= (JSON.parse(readFileSync(installedPath('package.json'), 'utf8')) as { version: string }).version);
}

/** Releases work together if they share a major version or, before 1.0, a minor one. */
export function areCompatible(one: string, other: string): boolean {
  const seriesOf = (release: string): string | undefined => /^(0\.)?\d+/.exec(release)?.[0];
  return seriesOf(one) === seriesOf(other);
}
