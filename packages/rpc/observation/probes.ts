import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { access, constants, statfs } from 'node:fs/promises';
import { connect } from 'node:net';
import { promisify } from 'node:util';
import { errnoOf, messageOf } from '#base';
import type * as proto from '../generated/index.ts';

export const DIAL_TIMEOUT_MS = 3000;
const VERSION_TIMEOUT_MS = 5000;
/** What statfs(2) calls tmpfs and ramfs. */
const VOLATILE_TYPES = [0x0102_1994, 0x8584_58f6];

/** Each with the option that prints its version. */
const INTERPRETERS = { python3: '--version', python: '--version', Rscript: '--version', java: '-version' };

export async function diskState(path: string): Promise<proto.DiskState> {
  try {
    const [{ type, bsize, blocks, bavail }] = await Promise.all([statfs(path), access(path, constants.W_OK)]);
    const volatile = VOLATILE_TYPES.includes(type);
    return { path, freeBytes: bavail * bsize, totalBytes: blocks * bsize, volatile, problem: '' };
  } catch (error) {
    return { path, freeBytes: 0, totalBytes: 0, volatile: false, problem: errnoOf(error) ?? messageOf(error) };
  }
}

/** Why a connection to `host:port` cannot be opened, as a code such as ECONNREFUSED. It sends nothing. */
export async function obstacleTo(address: string): Promise<string | undefined> {
  const [, host = '', port] = /^\[?(.*?)\]?:(\d+)$/.exec(address) ?? [];
  if (!(Number(port) < 65_536)) return 'EINVAL';
  const signal = AbortSignal.timeout(DIAL_TIMEOUT_MS);
  const socket = connect({ host, port: Number(port), signal });
  try {
    await once(socket, 'connect');
    return undefined;
  } catch (error) {
    return signal.aborted ? 'ETIMEDOUT' : (errnoOf(error) ?? messageOf(error));
  } finally {
    socket.destroy();
  }
}

/** The version of each interpreter that runs from this PATH. */
export async function interpretersOn(path: string): Promise<Record<string, string>> {
  const found = Object.entries(INTERPRETERS).map(async ([command, option]): Promise<[string, string][]> => {
    const options = { env: { PATH: path }, cwd: '/', timeout: VERSION_TIMEOUT_MS };
    const output = await promisify(execFile)(command, [option], options).catch(() => undefined);
    return output ? [[command, /\d+(\.\d+)*/.exec(output.stdout + output.stderr)?.[0] ?? 'unknown']] : [];
  });
  return Object.fromEntries((await Promise.all(found)).flat());
}
