import { HowdahError } from '#base';
import type { Settings } from './settings.ts';

const HOST_NAME = /^[a-z\d][\w.-]{0,62}$/i;

/** The masters' settings win over the rack that a host says it is in. */
export function rackOf(settings: Settings, host: string, claimed = ''): string {
  return [...settings.get('racks')].find(([, hosts]) => hosts.includes(host))?.[0] ?? (claimed || '/default-rack');
}

export function checkHostName(name: string): void {
  if (HOST_NAME.test(name)) return;
  const rule = 'It needs 1 to 63 letters, digits, dots, hyphens or underscores, and a letter or digit at the start';
  throw new HowdahError('INVALID_ARGUMENT', `${JSON.stringify(name)} cannot name a host. ${rule}.`);
}
