import { randomUUID } from 'node:crypto';
import { Home, howdahCommand, joinCommand, ROLES, type Role } from '#cluster';
import type { Properties } from '#config';
import { print, say } from '../terminal.ts';
import type { AdminCommand } from './command.ts';
import { bySubcommand, checkArity, parseFlags } from './flags.ts';
import { parseLifetime, until } from './lifetimes.ts';
import { Session } from './session.ts';
import { table } from './table.ts';
import { drain } from './workers.ts';

export const host: AdminCommand = {
  operands: 'invite [--secondary] [--expires 1h] | list | remove HOST [--force]',
  help: "Prints the command that a host joins with, or moves a host's blocks elsewhere and revokes its credentials.",
  arity: [1, Infinity],
  run: bySubcommand({ invite, list, remove }),
};

async function invite(words: string[], properties: Properties): Promise<void> {
  const options = { secondary: { type: 'boolean' }, expires: { type: 'string', default: '1h' } } as const;
  const { secondary, expires } = parseFlags(words, options, [0, 0]).values;
  const request = { secondary, lifetimeMs: parseLifetime(expires) };
  const { token, expiresMs } = await (await Session.open(properties)).membership('InviteHost', request);
  const outcome = secondary
    ? "a worker that also runs a SecondaryNameNode, and holds all of the cluster's keys"
    : 'a worker';
  say(`On another host, ${until(expiresMs)}, this makes it ${outcome}:`);
  print(joinCommand(new Home(), token));
}

async function list(words: string[], properties: Properties): Promise<void> {
  checkArity(words, [0, 0]);
  const { membership } = await Session.open(properties);
  const { daemons } = await membership('ListDaemons', {});
  const rows = [...new Set(daemons.map((daemon) => daemon.host))].map((name) => {
    const own = daemons.filter((daemon) => daemon.host === name);
    const connected = own.filter(({ address }) => address !== '');
    const address = connected[0]?.address.replace(/:\d+$/, '') ?? '-';
    const names = own.map(({ role }) => ROLES[role as Role].name).join(', ');
    return [name, address, `${connected.length} of ${own.length}`, names];
  });
  print(...table(['HOST', 'ADDRESS', 'CONNECTED', 'DAEMONS'], rows));
}

async function remove(words: string[], properties: Properties): Promise<void> {
  const { values, positionals } = parseFlags(words, { force: { type: 'boolean' } }, [1, 1]);
  const name = positionals[0]!;
  const session = await Session.open(properties);
  const { roles = [] } = (await session.membership('ListMembers', {})).hosts.find((known) => known.name === name) ?? {};
  const hasBlocks = (await session.admin.report()).nodes.some(({ location }) => location?.host === name);
  if (roles.includes('datanode') && hasBlocks && !values.force) await drain(session, name);
  await session.membership('RemoveHost', { requestId: randomUUID(), name });
  print(`${name} is removed. Its credentials, and all tokens made for hosts so far, no longer work.`);
  if (values.force) print(`To see whether it had the only copy of a block: ${howdahCommand()} fsck /`);
  if (roles.includes('secondarynamenode'))
    print("It still has the cluster's keys, which cannot be revoked. Erase its home.");
}
