import { execFileSync, spawn, spawnSync, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { vi } from 'vitest';
import { installedPath } from '#base';
import { runProgram, type CommandOptions, type CommandResult } from '../../packages/cluster/testing.ts';

/** Reserved for documentation, so it leads nowhere. No namespace has a route to anything else. */
const PREFIX = '192.0.2';
export const SUBNET = `${PREFIX}.0/24`;

/** Whether this process may make namespaces, and has `ip` and `nft`. */
export const hasNamespaces =
  process.getuid?.() === 0 &&
  spawnSync('unshare', ['--net', '--mount', '--uts', 'sh', '-c', 'ip link add br0 type bridge && nft add table inet t'])
    .status === 0;

export interface HostOptions {
  /** More directories to mount, by where the host sees them. Each mount point must exist. */
  mounts?: Record<string, string>;
}

const ip = (...args: string[]): string => execFileSync('ip', args, { encoding: 'utf8' });

/** Machines on one switch, which is in a namespace too, so this machine's own network is never touched. Call `close`. */
export class Lan {
  readonly hosts: Host[] = [];
  readonly directory = mkdtempSync(join(tmpdir(), 'howdah-lan-'));
  /** Where each host sees its own disk, so that equal paths on two hosts are different files. It is their `HOME`. */
  readonly disk = join(this.directory, 'disk');
  /** Every host's /etc/hosts. */
  readonly hostsFile = join(this.directory, 'hosts');
  /** First on every host's `PATH`. It has this checkout's `howdah`. */
  readonly bin = join(this.directory, 'bin');
  private readonly switch = `howdah-${randomBytes(4).toString('hex')}`;

  constructor() {
    chmodSync(this.directory, 0o755);
    for (const directory of [this.disk, this.bin]) mkdirSync(directory);
    const launcher = `#!/bin/sh\nexec '${process.execPath}' '${installedPath('dist/howdah.js')}' "$@"\n`;
    writeFileSync(join(this.bin, 'howdah'), launcher, { mode: 0o755 });
    ip('netns', 'add', this.switch);
    ip('-n', this.switch, 'link', 'add', 'bridge0', 'up', 'type', 'bridge');
  }

  /** The others can reach it by name. A name that is used again moves to the new host. */
  add(name: string, options: HostOptions = {}): Host {
    const number = this.hosts.length + 1;
    const host = new Host(this, name, `${this.switch}-${number}`, `${PREFIX}.${number}`, options);
    ip('netns', 'add', host.namespace);
    this.hosts.push(host);
    const cable = ['type', 'veth', 'peer', 'name', 'eth0', 'netns', host.namespace];
    ip('-n', this.switch, 'link', 'add', `port${number}`, ...cable);
    ip('-n', this.switch, 'link', 'set', `port${number}`, 'master', 'bridge0', 'up');
    ip('-n', host.namespace, 'address', 'add', `${host.address}/24`, 'dev', 'eth0');
    for (const link of ['lo', 'eth0']) ip('-n', host.namespace, 'link', 'set', link, 'up');
    const addresses = new Map(this.hosts.map((known) => [known.name, known.address]));
    const lines = [...addresses].map(([known, address]) => `${address} ${known}\n`);
    writeFileSync(this.hostsFile, ['127.0.0.1 localhost\n', ...lines].join(''));
    return host;
  }

  async close(): Promise<void> {
    for (const host of this.hosts) {
      await host.powerOff();
      ip('netns', 'delete', host.namespace);
    }
    ip('netns', 'delete', this.switch);
    rmSync(this.directory, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A machine with its own network, host name and disk. */
export class Host {
  /** Its disk, as the test sees it. */
  readonly disk: string;

  constructor(
    private readonly lan: Lan,
    readonly name: string,
    readonly namespace: string,
    readonly address: string,
    private readonly options: HostOptions,
  ) {
    this.disk = join(lan.directory, 'private', namespace);
    mkdirSync(dirname(this.disk), { recursive: true, mode: 0o700 });
    mkdirSync(this.disk);
  }

  /** Runs a script in the host's `HOME`. It stops at the first command that fails. */
  bash(script: string, options: CommandOptions = {}): Promise<CommandResult> {
    const args = this.inside(['bash', '-eo', 'pipefail', '-c', script]);
    return runProgram('ip', args, { ...options, env: this.environment(options.env) });
  }

  /** The output of a script that must succeed. */
  async output(script: string, options?: CommandOptions): Promise<string> {
    const { code, stdout, stderr } = await this.bash(script, options);
    if (code !== 0) throw new Error(`On ${this.name}, \`${script}\` exited with ${code}:\n${stdout}${stderr}`);
    return stdout;
  }

  /** The child becomes the program itself, so signals reach it. */
  spawn(words: string[], options: SpawnOptions = {}): ChildProcess {
    return spawn('ip', this.inside(words), { ...options, env: this.environment(options.env) });
  }

  /** Drops every packet to and from the others in silence, until `heal`. */
  async partition(): Promise<void> {
    const input = `table inet partition {
      chain incoming { type filter hook input priority 0; iifname eth0 drop; }
      chain outgoing { type filter hook postrouting priority 0; oifname eth0 drop; }
    }\n`;
    await this.output('nft -f -', { input });
  }

  async heal(): Promise<void> {
    await this.output('nft delete table inet partition');
  }

  /** Kills everything that runs on it. */
  async powerOff(): Promise<void> {
    await vi.waitUntil(
      () => {
        const pids = ip('netns', 'pids', this.namespace).split('\n').filter(Boolean);
        if (pids.length > 0) spawnSync('sh', ['-c', 'kill -KILL "$@"', 'sh', ...pids]);
        return pids.length === 0;
      },
      { timeout: 30_000, interval: 20 },
    );
  }

  /** `ip netns exec` gives each command mounts of its own, which end with it. */
  private inside(words: string[]): string[] {
    const mounts = { '/etc/hosts': this.lan.hostsFile, [this.lan.disk]: this.disk, ...this.options.mounts };
    const steps = [
      `hostname '${this.name}'`,
      ...Object.entries(mounts).map(([target, source]) => `mount --no-mtab --bind '${source}' '${target}'`),
      `cd '${this.lan.disk}'`,
      'exec "$@"',
    ];
    return ['netns', 'exec', this.namespace, 'unshare', '--uts', 'sh', '-c', steps.join(' && '), 'sh', ...words];
  }

  private environment(more: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
    return { HOME: this.lan.disk, PATH: `${this.lan.bin}:${process.env.PATH}`, ...more };
  }
}
