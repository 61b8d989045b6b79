// As much of a container engine as it takes to run docker-compose.yml without one. This machine's /usr stands in for
// the base image, and each container has its own root, processes, host name and network.
import { execFileSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { installedPath } from '#base';
import { runProgram, type CommandOptions, type CommandResult } from '../../packages/cluster/testing.ts';

import type { Host } from './namespaces.ts';
import { copySources, shell, TOOLS } from './package.ts';

/** A service as `docker-compose config` gives it. */
export interface Service {
  command: string[];
  environment?: Record<string, string>;
  volumes: { type: string; source: string; target: string; read_only?: boolean }[];
  ports?: { host_ip: string; published: string; target: number }[];
  healthcheck: { test: string[] };
  deploy?: { replicas: number };
}

export async function composeServices(files: string[], env = {}): Promise<Record<string, Service>> {
  const options = files.map((file) => `-f ${file}`).join(' ');
  const text = await shell(`${TOOLS}/docker-compose ${options} config --format json`, { cwd: installedPath('.'), env });
  return JSON.parse(text).services;
}

/** Makes the directory in $0 a root file system, in the caller's mount namespace. */
const MOUNT_BASE = `mount -o bind,ro /usr "$0/usr"; mount --bind "$0/local" "$0/usr/local"
  mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"`;

export class Image {
  env: Record<string, string> = { PATH: '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' };
  user = '0:0';
  workDirectory = '/';
  entrypoint: string[] = [];

  constructor(readonly root: string) {}

  /** Follows the Dockerfile, but for the step that installs Debian's packages. Its first stage runs on this machine. */
  async build(): Promise<void> {
    const text = readFileSync(installedPath('deploy/Dockerfile'), 'utf8').replaceAll('\\\n', '');
    const [, buildStage, finalStage] = text.split(/^FROM .*/m).map((stage) => [...stage.matchAll(/^([A-Z]+) (.*)/gm)]);
    const [source, built] = [`${this.root}-source`, `${this.root}-built`];
    copySources(source);
    for (const [, word, rest] of buildStage!) {
      if (word === 'RUN') await shell(rest!.replace(' /opt/', ` ${built}/opt/`), { cwd: source });
    }
    await shell(`mkdir ${this.root}; cd ${this.root}; mkdir -p usr local/bin proc dev home opt root; mkdir -m 1777 tmp
      cp -a /etc .; for name in bin sbin lib lib64; do ln -s usr/$name .; done; cp ${process.execPath} local/bin`);
    const args: Record<string, string> = {};
    for (const [, word, rest = ''] of finalStage!) {
      const pairs = Object.fromEntries(
        rest.split(/\s+/).map((pair) => pair.replace('$PATH', this.env.PATH!).split('=')),
      );
      if (word === 'ARG') Object.assign(args, pairs);
      else if (word === 'ENV') Object.assign(this.env, pairs);
      else if (word === 'USER') this.user = rest;
      else if (word === 'WORKDIR') this.workDirectory = rest;
      else if (word === 'ENTRYPOINT') this.entrypoint = JSON.parse(rest);
      else if (word === 'COPY') await shell(rest.replace(/--from=build (\S+) (\S+)/, `mv ${built}$1 ${this.root}$2`));
      else if (word === 'RUN' && !rest.includes('apt-get')) this.run(rest, args);
    }
  }

  private run(script: string, args: object): void {
    const inside = ['sh', '-ec', `${MOUNT_BASE}; exec chroot "$0" sh -c "$1"`, this.root, script];
    execFileSync('unshare', ['--mount', ...inside], { env: { ...args, ...this.env } });
  }

  /** The words that run a command as the image's user, with no privileges, once in its root. */
  asUser(words: string[], environment = {}): string[] {
    const [uid, gid] = this.user.split(':');
    const account = readFileSync(join(this.root, 'etc/passwd'), 'utf8').match(`.*:x:${uid}:.*`)![0].split(':');
    const variables = Object.entries({ HOME: account[5], ...this.env, ...environment }).map((pair) => pair.join('='));
    const powerless = [`--reuid=${uid}`, `--regid=${gid}`, '--clear-groups', '--bounding-set=-all', '--no-new-privs'];
    return ['setpriv', ...powerless, 'env', '-i', '-C', this.workDirectory, ...variables, ...words];
  }
}

/** Passes SIGTERM on and reaps orphans, as `init: true` does. */
const INIT = `"$@" & child=$!; trap 'kill $child; wait $child; exit' TERM; wait $child`;

export class Container {
  log = '';
  private readonly process: ChildProcess;
  private readonly exited: Promise<unknown[]>;

  constructor(
    private readonly image: Image,
    private readonly service: Service,
    readonly host: Host,
    volumesDirectory: string,
  ) {
    const root = join(host.disk, 'root');
    execFileSync('cp', ['-al', image.root, root]);
    mkdirSync(volumesDirectory, { recursive: true });
    const mounts = service.volumes.map(({ source, target, read_only }) => {
      const volume = join(volumesDirectory, source);
      // A new volume starts as a copy of the image's directory.
      execFileSync('cp', ['-aTn', join(image.root, target), volume]);
      return `mount -o bind,${read_only ? 'ro' : 'rw'} ${volume} "$0${target}"`;
    });
    const script = [MOUNT_BASE, 'mount --bind /etc/hosts "$0/etc/hosts"', ...mounts, 'exec chroot "$0" "$@"'].join(
      '\n',
    );
    const main = image.asUser(
      ['bash', '-c', INIT, 'init', ...image.entrypoint, ...service.command],
      service.environment,
    );
    const words = ['unshare', '--pid', '--fork', 'sh', '-ec', script, root, ...main];
    this.process = host.spawn(words, { stdio: ['ignore', 'pipe', 'pipe'] });
    for (const stream of [this.process.stdout!, this.process.stderr!]) stream.on('data', (text) => (this.log += text));
    this.exited = once(this.process, 'close');
  }

  /** As `docker exec`. */
  exec(words: string[], options?: CommandOptions): Promise<CommandResult> {
    const command = this.image.asUser(words, this.service.environment);
    return runProgram('nsenter', ['--target', String(this.initPid), '--all', '--root', ...command], options);
  }

  async output(script: string, options?: CommandOptions): Promise<string> {
    const { code, stdout, stderr } = await this.exec(['bash', '-eo', 'pipefail', '-c', script], options);
    if (code !== 0) throw new Error(`\`${script}\` exited with ${code}:\n${stdout}${stderr}\nLog:\n${this.log}`);
    return stdout;
  }

  async healthy(): Promise<void> {
    const check = () => this.output(this.service.healthcheck.test.slice(1).join(' '));
    await vi.waitFor(check, { timeout: 90_000, interval: 500 });
  }

  /** Returns its exit code. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<unknown> {
    process.kill(this.initPid, signal);
    return (await this.exited)[0];
  }

  private get initPid(): number {
    const { pid } = this.process;
    const children = this.process.exitCode === null && readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8');
    if (!children) throw new Error(`The container is not running. Its log:\n${this.log}`);
    return Number(children);
  }
}
