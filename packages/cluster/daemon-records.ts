import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isAlive, type ProcessIdentity } from '#base';
import type { Home } from './home.ts';
import { idOf, ROLE_NAMES, type Member } from './roles.ts';

/** What a daemon says of itself while it runs. One that is left behind does no harm, as its process is checked. */
export interface DaemonRecord extends Member, ProcessIdentity {
  dataDir: string;
  /** Absent until it listens. */
  address?: string;
  /** Why it does not listen yet, if it is waiting for something. */
  waiting?: string;
  /** How long it may take to finish its work when it is told to stop. */
  drainMs?: number;
}

const fileOf = (member: Member): string => join('run', `${idOf(member)}.json`);

export function recordPathOf(home: Home, member: Member): string {
  return home.path(fileOf(member));
}

export function publishRecord(home: Home, record: DaemonRecord): Promise<void> {
  return home.write(fileOf(record), record);
}

export function withdrawRecord(home: Home, member: Member): Promise<void> {
  return rm(recordPathOf(home, member), { force: true });
}

export function findDaemon(home: Home, member: Member): DaemonRecord | undefined {
  return ifAlive(home.read<DaemonRecord>(fileOf(member)));
}

export function runningDaemons(home: Home): DaemonRecord[] {
  const names = existsSync(home.path('run')) ? readdirSync(home.path('run')) : [];
  return names
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => ifAlive(home.read<DaemonRecord>(join('run', name))) ?? [])
    .sort((a, b) => ROLE_NAMES.indexOf(a.role) - ROLE_NAMES.indexOf(b.role) || (a.worker ?? 0) - (b.worker ?? 0));
}

function ifAlive(record: DaemonRecord | undefined): DaemonRecord | undefined {
  return record && isAlive(record) ? record : undefined;
}
