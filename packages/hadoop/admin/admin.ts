import { HowdahError } from '#base';
import { parseGenericOptions } from '../generic-options.ts';
import { balance } from './balancer.ts';
import { UsageError, type AdminCommand } from './command.ts';
import { checkArity } from './flags.ts';
import { host } from './hosts.ts';
import { clearQuota, clearSpaceQuota, setQuota, setSpaceQuota } from './quotas.ts';
import { backup, checkpoints, deleteSetAside, restore } from './recovery.ts';
import { report } from './report.ts';
import { safeMode } from './safe-mode.ts';
import { print, say } from '../terminal.ts';
import { user } from './users.ts';
import { decommission, recommission, retire } from './workers.ts';

/** By their names in `hdfs dfsadmin`. */
const COMMANDS: Record<string, AdminCommand> = {
  report,
  safemode: safeMode,
  setQuota,
  clrQuota: clearQuota,
  setSpaceQuota,
  clrSpaceQuota: clearSpaceQuota,
  user,
  host,
  decommission,
  retire,
  recommission,
  balance,
  backup,
  checkpoints,
  restore,
  deleteSetAside,
};

/** How a program spells the commands, and how it exits when one fails. */
interface Dialect {
  program: string;
  spell(name: string): string;
  failureCode: number;
}

const HOWDAH: Dialect = {
  program: 'howdah admin',
  spell: (name) => name.replaceAll(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`),
  failureCode: 1,
};
const HDFS: Dialect = { program: 'hdfs dfsadmin', spell: (name) => `-${name}`, failureCode: 255 };

export const runAdmin = (args: string[]): Promise<number> => dispatch(HOWDAH, args);
export const runDfsAdmin = (args: string[]): Promise<number> => dispatch(HDFS, args);

export function runBalancer(args: string[]): Promise<number> {
  const { properties, rest } = parseGenericOptions(args);
  return attempt(balance, 'hdfs balancer', HDFS, () => balance.run(checked(balance, rest), properties));
}

async function dispatch(dialect: Dialect, args: string[]): Promise<number> {
  const { properties, rest } = parseGenericOptions(args);
  const [typed, ...words] = rest;
  if (typed !== undefined && ['help', 'h'].includes(bare(typed))) {
    print(usageOf(dialect));
    return 0;
  }
  const [name, command] = Object.entries(COMMANDS).find(([known]) => bare(known) === bare(typed ?? '')) ?? [];
  if (name === undefined || command === undefined) {
    say(typed === undefined ? usageOf(dialect) : `${typed}: Unknown command\n${usageOf(dialect)}`);
    return dialect.failureCode;
  }
  const title = `${dialect.program} ${dialect.spell(name)}`;
  return attempt(command, title, dialect, () => command.run(checked(command, words), properties));
}

async function attempt(
  { operands, help }: AdminCommand,
  title: string,
  { failureCode }: Dialect,
  run: () => Promise<number | void>,
): Promise<number> {
  try {
    return (await run()) ?? 0;
  } catch (error) {
    if (!(error instanceof HowdahError)) throw error;
    say(`${title}: ${error.message}`);
    if (error instanceof UsageError) say(`Usage: ${title} ${operands}\n${help}`);
    return failureCode;
  }
}

function checked({ arity }: AdminCommand, words: string[]): string[] {
  if (words.includes('--help')) throw new UsageError('Nothing was done.');
  checkArity(words, arity);
  return words;
}

/** Either program takes either spelling. */
function bare(name: string): string {
  return name.replaceAll('-', '').toLowerCase();
}

function usageOf(dialect: Dialect): string {
  const entries = Object.entries(COMMANDS).map(
    ([name, { operands, help }]) => `  ${`${dialect.spell(name)} ${operands}`.trimEnd()}\n      ${help}`,
  );
  return [`Usage: ${dialect.program} COMMAND`, ...entries].join('\n');
}
