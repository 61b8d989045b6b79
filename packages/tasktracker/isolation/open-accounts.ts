import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { createServer } from 'node:net';
import { dirname } from 'node:path';
import { HowdahError, installedPath, messageOf } from '#base';
import { SETTINGS, type Settings } from '#config';
import { NO_ISOLATION, type TaskAccounts } from '../task-account.ts';
import { AccountPool } from './account-pool.ts';
import { PASSAGE_MODE, SeparateAccount, type OsAccount } from './separate-account.ts';

/** What an isolating tracker needs, with the kernel's number for each. */
const CAPABILITIES = {
  /** To hand directories to tasks, and to take them back. */
  CAP_CHOWN: 0,
  /** To serve map output, and measure scratch space. */
  CAP_DAC_READ_SEARCH: 2,
  CAP_KILL: 5,
  CAP_SETGID: 6,
  CAP_SETUID: 7,
  /** To read tasks' memory use and environment in /proc. */
  CAP_SYS_PTRACE: 19,
};

/** The accounts that the settings ask for. A tracker that is meant to isolate tasks, and cannot, does not start. */
export async function openTaskAccounts(settings: Settings, jobsDirectory: string): Promise<TaskAccounts> {
  const prefix = settings.get('taskAccounts');
  if (prefix === '') return NO_ISOLATION;
  const accounts = accountsNamed(prefix);
  requireCapabilities();
  // Tasks inherit this, so what they leave in /tmp is private too.
  process.umask(0o077);
  await chmod(dirname(jobsDirectory), PASSAGE_MODE);
  await requireAccess(new SeparateAccount(accounts[0]!, jobsDirectory), dirname(jobsDirectory));

  // A name in the abstract socket namespace is a lock for the whole host that ends with its holder.
  const lock = createServer((socket) => socket.destroy()).listen(`\0howdah-task-accounts:${prefix}`);
  await once(lock.unref(), 'listening').catch(() => refuse('another TaskTracker on this host is using those accounts'));
  const pool = new AccountPool(accounts, (os) => new SeparateAccount(os, jobsDirectory));
  return {
    isolates: true,
    expected: undefined,
    acquire: (job, forget) => pool.acquire(job, forget),
    release: (jobId) => pool.release(jobId),
    close: () => lock.close(),
  };
}

function refuse(reason: string): never {
  throw new HowdahError('BAD_STATE', `Tasks cannot be isolated as ${SETTINGS.taskAccounts.name} asks: ${reason}.`);
}

function accountsNamed(prefix: string): OsAccount[] {
  const everyone = readFileSync('/etc/passwd', 'utf8')
    .split('\n')
    .map((line) => line.split(':'))
    .map(([name = '', , uid, gid]) => ({ name, uid: Number(uid), gid: Number(gid) }));
  const accounts = everyone.filter(({ name }) => name.startsWith(prefix) && /^-\d+$/.test(name.slice(prefix.length)));
  if (accounts.length === 0) refuse(`/etc/passwd has no account named ${prefix}-1, ${prefix}-2 and so on`);
  const tracker = { name: 'this TaskTracker', uid: process.getuid!(), gid: process.getgid!() };
  for (const account of accounts) {
    const twin = [...everyone, tracker].find(
      (other) => other !== account && (other.uid === account.uid || other.gid === account.gid),
    );
    if (twin) refuse(`${account.name} has the same uid or group as ${twin.name}. Give it its own`);
  }
  return accounts;
}

function requireCapabilities(): void {
  const held = BigInt(`0x${/^CapEff:\s*(\w+)/m.exec(readFileSync('/proc/self/status', 'utf8'))![1]}`);
  const missing = Object.entries(CAPABILITIES).filter(([, bit]) => ((held >> BigInt(bit)) & 1n) === 0n);
  if (missing.length === 0) return;
  refuse(`this process lacks ${missing.map(([name]) => name).join(', ')}. Start it with howdah-tasktracker.service`);
}

async function requireAccess(account: SeparateAccount, dataDir: string): Promise<void> {
  const check = 'for path; do [ -e "$path" ] || echo "$path"; done';
  const needed = [`${dataDir}/.`, process.execPath, installedPath('dist/task.js')];
  const output = await account
    .run('/bin/sh', '-c', check, 'check', ...needed)
    .catch((error: unknown) => refuse(`setpriv, from util-linux, did not work (${messageOf(error).trim()})`));
  const [closed] = output.split('\n');
  if (!closed) return;
  const remedy =
    closed === needed[0]
      ? `Set ${SETTINGS.tasktrackerDirectory.name} to a directory outside the home that every account can enter`
      : 'Install Node and Howdah where every account can read them';
  refuse(`${account.os.name} cannot reach ${closed === needed[0] ? dataDir : closed}. ${remedy}`);
}
