import { execFile } from 'node:child_process';
import { fstatSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { promisify } from 'node:util';
import { LRUCache } from 'lru-cache';
import { HowdahError } from '#base';

const ACCOUNT_MEMORY_MS = 60_000;
/** How a client with an IPv6 socket, as Java's are, appears when it dials an IPv4 address. */
const MAPPED_IPV4 = '0000000000000000FFFF0000';

export interface Account {
  uid: number;
  name: string;
}

interface SocketRow {
  uid: number;
  inode: number;
}

/** Finds the account on this machine that holds the other end of a connection. */
export class SocketOwners {
  private readonly known = new WeakMap<Socket, Promise<Account>>();
  private readonly names = new LRUCache<number, string>({
    max: 1000,
    ttl: ACCOUNT_MEMORY_MS,
    fetchMethod: accountName,
  });
  private readonly ipv4 = new SocketTable('/proc/net/tcp');
  private readonly ipv6 = new SocketTable('/proc/net/tcp6');

  of(socket: Socket): Promise<Account> {
    const account = this.known.get(socket) ?? this.lookUp(socket);
    this.known.set(socket, account);
    return account;
  }

  private async lookUp(socket: Socket): Promise<Account> {
    if (socket.destroyed || socket.remoteFamily !== 'IPv4') throw unknownCaller();
    const here = endpoint(socket.localAddress!, socket.localPort!);
    const there = endpoint(socket.remoteAddress!, socket.remotePort!);
    const { ino } = fstatSync(descriptorOf(socket));
    const [ipv4, ipv6] = await Promise.all([this.ipv4.read(), this.ipv6.read()]);
    const theirs = rowOf(ipv4, there, here) ?? rowOf(ipv6, MAPPED_IPV4 + there, MAPPED_IPV4 + here);
    // A socket that its owner has closed shows as root's, with inode 0. And once a connection has been reset, somebody
    // else may get its addresses, which shows in our own end having another inode.
    if (!theirs?.inode || rowOf(ipv4, here, there)?.inode !== ino) throw unknownCaller();
    return { uid: theirs.uid, name: await this.names.forceFetch(theirs.uid) };
  }
}

/** A read takes tens of milliseconds, so all who come during one share the next. */
class SocketTable {
  private current: Promise<unknown> = Promise.resolve();
  private next: Promise<string> | undefined;

  constructor(private readonly path: string) {}

  read(): Promise<string> {
    return (this.next ??= this.current.then(() => {
      this.next = undefined;
      // A machine without IPv6 has no table for it.
      return (this.current = readFile(this.path, 'latin1').catch(() => ''));
    }));
  }
}

function rowOf(table: string, local: string, remote: string): SocketRow | undefined {
  const start = table.indexOf(`: ${local} ${remote} `);
  if (start === -1) return undefined;
  const [uid, , inode] = table.slice(start, table.indexOf('\n', start)).split(/ +/).slice(7);
  return { uid: Number(uid), inode: Number(inode) };
}

/** As the kernel prints it: the address as a number in this machine's byte order. */
function endpoint(address: string, port: number): string {
  const [word] = new Uint32Array(Uint8Array.from(address.split('.'), Number).buffer);
  return `${word!.toString(16).padStart(8, '0')}:${port.toString(16).padStart(4, '0')}`.toUpperCase();
}

/** Node has no public way to it. */
function descriptorOf(socket: Socket): number {
  return (socket as unknown as { _handle: { fd: number } })._handle.fd;
}

/** `id` also knows the accounts of a directory service. A container may run under a uid that has none. */
function accountName(uid: number): Promise<string> {
  return promisify(execFile)('id', ['-nu', String(uid)]).then(
    ({ stdout }) => stdout.trim(),
    () => `uid${uid}`,
  );
}

function unknownCaller(): HowdahError {
  return new HowdahError('UNAUTHENTICATED', 'No account on this machine holds the other end of this connection.');
}
