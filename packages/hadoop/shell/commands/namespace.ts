import { dirname } from 'node:path';
import { hasCode, pathError } from '#base';
import { ask } from '../../ask.ts';
import type { Arguments } from '../arguments.ts';
import type { Command } from '../command.ts';
import { checkDestination, placeOf, refuseSelfContainment } from '../destination.ts';
import { exists, refusal, requireDirectory, requireFile, uriOf, type Item } from '../item.ts';
import { isCluster, onOwnCluster, summaryOf } from '../metadata.ts';
import type { Shell } from '../shell.ts';

export const mkdir: Command = {
  usage: '[-p] <path> ...',
  help: 'Makes directories. With -p it makes their parents too, and a directory that exists is no error.',
  flags: ['p'],
  run: (shell, args) =>
    shell.forEachTarget(args.operands, async (target) => {
      const { fs, path } = target;
      if (exists(target)) {
        requireDirectory(target);
        if (!args.has('p')) throw pathError('ALREADY_EXISTS', target.shown);
        return;
      }
      await fs.mkdir(path, { recursive: args.has('p') }).catch((error: unknown) => {
        throw hasCode(error, 'NOT_FOUND') ? pathError('NOT_FOUND', uriOf({ fs, path: dirname(path) }), error) : error;
      });
    }),
};

export const mv: Command = {
  usage: '<src> ... <dst>',
  help: 'Renames a path, or moves paths into a directory. It never overwrites.',
  min: 2,
  async run(shell, { operands }) {
    const destination = await shell.target(operands.at(-1)!);
    const sources = await shell.expand(operands.slice(0, -1));
    if (sources.length === 0) return;
    await checkDestination(destination, Math.max(sources.length, operands.length - 1));
    for (const source of sources) {
      await shell.attempt(async () => {
        if (source.fs !== destination.fs) throw refusal(source, 'Does not match target filesystem');
        const target = await placeOf(source, destination);
        if (target.status) throw pathError('ALREADY_EXISTS', target.shown);
        refuseSelfContainment(source, target);
        await source.fs.rename(source.path, target.path);
      });
    }
  },
};

export const rm: Command = {
  usage: '[-f] [-r|-R] [-skipTrash] [-safely] <src> ...',
  help: `Deletes files. In the cluster they go to your trash, if that is on.
-r  directories too     -f  a missing path is no error     -skipTrash  delete for good
-safely  ask before deleting many files for good`,
  flags: ['f', 'r', 'R', 'skipTrash', 'safely'],
  async run(shell, args) {
    for (const operand of args.operands) {
      for (const item of await shell.expand([operand], { missingIsFine: args.has('f') })) {
        await shell.attempt(() => remove(shell, args, item));
      }
    }
  },
};

async function remove(shell: Shell, args: Arguments, item: Item): Promise<void> {
  const { fs, path, shown } = item;
  const recursive = args.has('r', 'R');
  if (!recursive) requireFile(item);
  if (path === '/') throw refusal(item, 'The root cannot be deleted');
  try {
    const trashed = isCluster(fs) && !args.has('skipTrash') ? await fs.moveToTrash(path) : undefined;
    if (trashed === undefined) {
      if (args.has('safely')) await confirmDeletion(shell, item);
      await fs.remove(path, { recursive });
    }
    // Scripts know only the words that Hadoop uses with its trash off, as it is by default.
    await shell.out.notice(`Deleted ${shown}${trashed && process.stdout.isTTY ? ` (now at ${trashed})` : ''}`);
  } catch (error) {
    if (!args.has('f') || !hasCode(error, 'NOT_FOUND')) throw error;
  }
}

async function confirmDeletion(shell: Shell, item: Item): Promise<void> {
  const limit = shell.settings.get('safeDeleteLimit');
  const { files } = await summaryOf(item);
  if (limit === 0 || files <= limit) return;
  if (/^y(es)?$/i.test(await ask(`Proceed deleting ${files} files? (Y or N) `))) return;
  throw refusal(item, 'Delete aborted at user request');
}

export const rmdir: Command = {
  usage: '[--ignore-fail-on-non-empty] <dir> ...',
  help: 'Deletes empty directories.',
  flags: ['-ignore-fail-on-non-empty'],
  run: (shell, args) =>
    shell.forEach(args.operands, async (item) => {
      requireDirectory(item);
      await item.fs.remove(item.path).catch((error: unknown) => {
        if (!hasCode(error, 'NOT_EMPTY')) throw error;
        if (!args.has('-ignore-fail-on-non-empty')) throw pathError('NOT_EMPTY', item.shown, error);
      });
    }),
};

export const expunge: Command = {
  usage: '[-immediate] [-fs <path>]',
  help: 'Deletes for good what has expired in your trash, or with -immediate all of it.',
  flags: ['immediate'],
  valued: ['fs'],
  min: 0,
  max: 0,
  async run(shell, args) {
    await onOwnCluster(await shell.target(args.value('fs') ?? '/')).expunge({ immediately: args.has('immediate') });
  },
};
