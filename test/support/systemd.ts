// Runs the units of deploy/systemd where systemd is not PID 1, with the account, capabilities and umask that they give.
import { execFileSync, type ChildProcess } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installedPath } from '#base';
import type { CommandOptions } from '../../packages/cluster/testing.ts';
import type { Host, Lan } from './namespaces.ts';

export const PACKAGE = '/usr/local/lib/node_modules/howdah';
const PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin';

/** A unit's settings, with those that all units share. */
export function unitOf(role: string): Record<string, string> {
  const files = [`howdah-${role}.service`, 'howdah-.service.d/common.conf'];
  const text = files.map((file) => readFileSync(installedPath(`deploy/systemd/${file}`), 'utf8')).join('');
  const settings = text.replaceAll(/\s*\\\n\s*/g, ' ').matchAll(/^(\w+)=(.*)/gm);
  return Object.fromEntries([...settings].map(([, name, value]) => [name, value]));
}

/** A host with its own /etc, /var and /usr/local, and with Howdah installed there as by npm. */
export class Machine {
  readonly host: Host;
  log = '';

  constructor(lan: Lan, name: string) {
    const own = join(lan.directory, `machine-${name}`);
    const script = `mkdir -p $0; cd $0; cp -a /etc .; mkdir -p etc/sysusers.d var/lib local/bin local/lib/node_modules/howdah
      mkdir -m 1777 var/tmp shm; cp ${process.execPath} local/bin; ln -s ${PACKAGE}/dist/howdah.js local/bin/howdah`;
    execFileSync('sh', ['-ec', script, own]);
    // Processes are not confined to a host, so its accounts must have uids that nothing else on this machine has.
    const firstUid = 100 * randomInt(10_000, 10_000_000);
    writeFileSync(join(own, 'etc/sysusers.d/range.conf'), `r - ${firstUid}-${firstUid + 99}\n`);
    const directories = { '/etc': 'etc', '/var': 'var', '/dev/shm': 'shm', '/usr/local': 'local' };
    const mounts = Object.entries(directories).map(([target, source]) => [target, join(own, source)]);
    // Spelled so that it is mounted again, on the new /etc.
    mounts.push(['/etc/./hosts', lan.hostsFile], [PACKAGE, installedPath('.')]);
    this.host = lan.add(name, { mounts: Object.fromEntries(mounts) });
  }

  asRoot(script: string, options?: CommandOptions): Promise<string> {
    return this.host.output(script, { ...options, env: { PATH, ...options?.env } });
  }

  /** As `sudo -u howdah`. */
  asOwner(script: string): Promise<string> {
    const sudo = 'setpriv --reuid=howdah --regid=howdah --init-groups --reset-env bash -eo pipefail -c "$SCRIPT"';
    return this.asRoot(sudo, { env: { SCRIPT: script } });
  }

  /** As `systemctl start`. */
  start(role: string, overrides = {}): ChildProcess {
    const unit = { ...unitOf(role), ...overrides };
    const capabilities = (list = '') =>
      ['-all', ...(list.match(/\w+/g) ?? [])].join().replaceAll('CAP_', '+').toLowerCase();
    const ambient = capabilities(unit.AmbientCapabilities);
    const script = [
      unit.StateDirectory &&
        `install -d -o ${unit.User} -g ${unit.User} -m ${unit.StateDirectoryMode} /var/lib/${unit.StateDirectory}`,
      unit.ProtectProc && `mount -t proc -o hidepid=${unit.ProtectProc} proc /proc`,
      unit.Environment,
      `umask ${unit.UMask}; cd /`,
      `exec setpriv --reuid=${unit.User} --regid=${unit.User} --init-groups --reset-env --inh-caps=${ambient} \\
        --ambient-caps=${ambient} --bounding-set=${capabilities(unit.CapabilityBoundingSet)} \\
        ${unit.NoNewPrivileges === 'yes' ? '--no-new-privs' : ''} ${unit.ExecStart}`,
    ];
    const daemon = this.host.spawn(['sh', '-ec', script.filter(Boolean).join('\n')], { env: { PATH } });
    daemon.stderr!.on('data', (text) => (this.log += text));
    return daemon;
  }
}
