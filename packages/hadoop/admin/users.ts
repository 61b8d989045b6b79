import { randomUUID } from 'node:crypto';
import { formatBytes } from '#base';
import { Home, joinCommand } from '#cluster';
import type { Properties } from '#config';
import { formatCsvField } from '#formats';
import { counted, print, say } from '../terminal.ts';
import { UsageError, type AdminCommand } from './command.ts';
import { bySubcommand, checkArity, parseFlags } from './flags.ts';
import { parseLifetime, until } from './lifetimes.ts';
import { parseGroups, parseQuota, readRoster, type UserChange } from './roster.ts';
import { Session } from './session.ts';
import { table } from './table.ts';

const ADD_OPTIONS = {
  roster: { type: 'string' },
  groups: { type: 'string' },
  quota: { type: 'string' },
  submit: { type: 'boolean' },
  'no-submit': { type: 'boolean' },
  trust: { type: 'boolean', default: false },
  expires: { type: 'string', default: '7d' },
} as const;

export const user: AdminCommand = {
  operands:
    'add NAME|--roster FILE [--groups A,B] [--quota 10g] [--submit [--trust]|--no-submit] [--expires 7d] | list | remove NAME|--roster FILE',
  help: 'Admits users and prints the command that each joins with, changes them, or revokes their credentials.',
  arity: [1, Infinity],
  run: bySubcommand({ add, list, remove }),
};

async function add(words: string[], properties: Properties): Promise<void> {
  const { values, positionals } = parseFlags(words, ADD_OPTIONS, [0, 1]);
  if (values.submit && values['no-submit']) throw new UsageError('Give --submit or --no-submit, not both.');
  const [groups, spaceQuota] = [parseGroups(values.groups), parseQuota(values.quota)];
  const lifetimeMs = parseLifetime(values.expires);
  const users = (await named(positionals, values.roster)).map((change) => ({
    name: change.name,
    groups: change.groups ?? groups,
    spaceQuota: change.spaceQuota ?? spaceQuota,
    maySubmit: change.maySubmit ?? (values['no-submit'] ? false : values.submit),
    trusted: values.trust,
  }));
  const { tokens } = await (await Session.open(properties)).membership('AddUsers', { users, lifetimeMs });
  const home = new Home();
  const commands = tokens.map(({ token }) => joinCommand(home, token));
  const deadline = until(tokens[0]!.expiresMs);
  if (values.roster === undefined) {
    say(`${users[0]!.name} can join from any host or account with this, ${deadline}. Pass it on in private.`);
    return print(...commands);
  }
  say(`${counted(users.length, 'user')} can join, each with their own command, ${deadline}. Pass those on in private.`);
  print('name,command', ...users.map(({ name }, index) => [name, commands[index]!].map(formatCsvField).join(',')));
}

async function list(words: string[], properties: Properties): Promise<void> {
  checkArity(words, [0, 0]);
  const session = await Session.open(properties);
  const { users, quotas } = await session.membership('ListMembers', {});
  const rows = users.map(({ name, groups, maySubmit, trusted }) => [
    name,
    groups.join(',') || '-',
    Object.hasOwn(quotas, name) ? formatBytes(quotas[name]!) : '-',
    name === session.connection.user ? 'owner' : trusted ? 'yes, trusted' : maySubmit ? 'yes' : 'no',
  ]);
  print(
    ...table(
      ['USER', 'GROUPS', 'QUOTA', 'SUBMITS'],
      rows.sort(([a], [b]) => a!.localeCompare(b!)),
    ),
  );
}

async function remove(words: string[], properties: Properties): Promise<void> {
  const { values, positionals } = parseFlags(words, { roster: ADD_OPTIONS.roster }, [0, 1]);
  const names = (await named(positionals, values.roster)).map(({ name }) => name);
  await (await Session.open(properties)).membership('RemoveUsers', { requestId: randomUUID(), names });
  const who = names.length === 1 ? names[0] : counted(names.length, 'user');
  print(`Removed ${who}. Their credentials and tokens no longer work. Their files are kept, under /user.`);
}

async function named([name]: string[], roster: string | undefined): Promise<UserChange[]> {
  if ((name === undefined) === (roster === undefined)) throw new UsageError('Give one name, or --roster FILE.');
  return name === undefined ? readRoster(roster!) : [{ name }];
}
