import { readFile } from 'node:fs/promises';
import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { text } from 'node:stream/consumers';
import type { CommandModule, InferredOptionTypes, Options } from 'yargs';
import { writeFileDurably } from '#base';
import { localFault } from '#client';
import * as cluster from '#cluster';
import { Home, howdahCommand } from '#cluster';
import { parseAssignments } from '#config';
import { parseLifetime, until } from '#hadoop/admin';
import { reportStart } from './cluster-commands.ts';
import { PORTS_OPTION, print, PROPERTIES_OPTION, say } from './options.ts';

/** A script's standard input may be open with nothing on it. */
const QUIET_INPUT_MS = 2000;

const textOption = (describe: string) => ({ type: 'string', requiresArg: true, describe }) as const satisfies Options;

const HOST_OPTIONS = {
  name: textOption("This host's name in the cluster (default: its host name)"),
  rack: textOption('Its rack, such as /east'),
  ports: PORTS_OPTION,
  D: PROPERTIES_OPTION,
  start: { type: 'boolean', default: true, describe: 'With --no-start, starting is left to a service manager' },
} as const satisfies Record<string, Options>;

const INIT_OPTIONS = {
  address: textOption('The name or IP address at which other hosts reach this one (default: its only one)'),
  workers: { type: 'number', requiresArg: true, describe: 'Workers on this host (default: as before, or 1)' },
  ...HOST_OPTIONS,
  expires: { ...textOption('How long the tokens last'), default: '1h' },
  'token-file': textOption("Write the workers' token there, and print none"),
} as const satisfies Record<string, Options>;

const JOIN_OPTIONS = {
  address: textOption('The name or IP address at which other hosts reach this one (default: by its route)'),
  workers: { type: 'number', requiresArg: true, describe: '0 leaves out the DataNode and the TaskTracker' },
  ...HOST_OPTIONS,
  'token-file': textOption('Read the token from there, and not from standard input'),
} as const satisfies Record<string, Options>;

export const initCommand: CommandModule<object, InferredOptionTypes<typeof INIT_OPTIONS>> = {
  command: 'init',
  describe: 'Start a cluster that other hosts and users can join',
  builder: INIT_OPTIONS,
  async handler({ address, workers, name, rack, ports, D = [], start, expires, tokenFile }) {
    const home = new Home();
    const lifetimeMs = parseLifetime(expires);
    await cluster.initCluster(home, { address, workers, name, rack, ports, properties: parseAssignments(D), say });
    if (start) reportStart(home, await cluster.startCluster(home, { say }));
    const invitation = cluster.inviteWorkers(home, lifetimeMs);
    const deadline = until(Date.now() + lifetimeMs);
    if (tokenFile !== undefined) {
      await writeFileDurably(tokenFile, `${cluster.joinTokenFor(home, invitation)}\n`).catch(refusing(tokenFile));
      return print(`Hosts can join with the token in ${tokenFile}, ${deadline}.`);
    }
    print(
      '',
      `To make another host a worker, run this there, ${deadline}:`,
      `  ${cluster.joinCommand(home, invitation)}`,
    );
    print('', `To make your laptop a client, run there what this prints:`);
    print(`  ${howdahCommand()} admin user add ${cluster.shellQuote(cluster.ownerOf(home))}`);
    print('', `The web pages are at ${cluster.secureWebUrl(home)}. To sign in: ${howdahCommand()} token`);
  },
};

export const joinCommand: CommandModule<object, InferredOptionTypes<typeof JOIN_OPTIONS> & { master: string }> = {
  command: 'join <master>',
  describe: 'Make this host a worker or a client of a cluster, or tell it where the masters have moved',
  builder: (command) =>
    command.positional('master', { type: 'string', demandOption: true, describe: 'HOST[:PORT]' }).options(JOIN_OPTIONS),
  async handler({ master, address, workers, name, rack, ports, D = [], start, tokenFile }) {
    const home = new Home();
    const token = await readToken(tokenFile, cluster.readLayout(home) === undefined);
    const request = { master, token, address, workers, name, rack, ports, properties: parseAssignments(D), say };
    const { standing, user, needsRestart } = await cluster.joinCluster(home, request);
    const isHost = standing.kind !== 'client';
    print(
      `${home.root} has joined the cluster at ${standing.master} as ${user ? `the user ${user}` : isHost ? `the host ${standing.name}` : 'a client'}.`,
    );
    const isStale = needsRestart && cluster.runningDaemons(home).length > 0;
    if (isStale && !start) say('Restart its daemons.');
    if (isStale && start) await cluster.stopCluster(home, { say });
    if (start && (isStale || (isHost && !user))) reportStart(home, await cluster.startCluster(home, { say }));
    if (user) print(`  For hadoop, hdfs and mapred:  eval "$(${howdahCommand()} env)"`);
  },
};

export const tokenCommand: CommandModule<object, { expires: string }> = {
  command: 'token',
  describe: 'Print a token with which to sign in to the web pages and WebHDFS',
  builder: { expires: { ...textOption('How long it lasts'), default: '12h' } },
  async handler({ expires }) {
    const lifetimeMs = parseLifetime(expires);
    print((await cluster.membershipCalls(await cluster.connect())('IssueToken', { lifetimeMs })).token);
  },
};

/** Never an argument, which every account could read in the process list. */
async function readToken(file: string | undefined, isNeeded: boolean): Promise<string | undefined> {
  if (file !== undefined) return readFile(file, 'utf8').catch(refusing(file));
  if (!process.stdin.isTTY) {
    const piped = text(process.stdin);
    const early = await Promise.race([piped, sleep(QUIET_INPUT_MS, undefined)]);
    if (early === undefined) say(isNeeded ? 'Waiting for a token on standard input.' : 'Going on without a token.');
    return (early ?? (isNeeded ? await piped : '')).trim() || undefined;
  }
  if (!isNeeded) return undefined;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return terminal.question('Token: ').finally(() => terminal.close());
}

function refusing(path: string): (error: unknown) => never {
  return (error) => {
    throw localFault(error, path);
  };
}
