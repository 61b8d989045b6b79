import { statfs } from 'node:fs/promises';
import { HowdahError } from '#base';
import { localFault, type ContentSummary } from '#client';
import type { Command } from '../command.ts';
import { sizeFormat, table } from '../formatting.ts';
import { childrenOf, type Item } from '../item.ts';
import { isCluster, summaryOf } from '../metadata.ts';

const orDefault = (operands: string[], path: string): string[] => (operands.length > 0 ? operands : [path]);

export const du: Command = {
  usage: '[-s] [-h] [-v] [-x] <path> ...',
  help: `Shows the size of each entry of a directory, and the space that all its copies take.
-s  one total for each path     -h  sizes like 1.5 M     -v  with a header`,
  flags: ['s', 'h', 'v', 'x'],
  min: 0,
  async run(shell, args) {
    const size = sizeFormat(args.has('h'));
    const rows = args.has('v') ? [['SIZE', 'DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS', 'FULL_PATH_NAME']] : [];
    await shell.forEach(orDefault(args.operands, '.'), async (item) => {
      for (const entry of item.status.isDirectory && !args.has('s') ? await childrenOf(item) : [item]) {
        await shell.attempt(async () => {
          const { length, spaceConsumed } = await summaryOf(entry);
          rows.push([size(length), size(spaceConsumed), entry.shown]);
        });
      }
    });
    for (const line of table(rows)) await shell.out.line(line);
  },
};

export const df: Command = {
  usage: '[-h] [<path> ...]',
  help: "Shows a file system's capacity, and how much of it is used and free. With -h, in sizes like 1.5 M.",
  flags: ['h'],
  min: 0,
  async run(shell, args) {
    const size = sizeFormat(args.has('h'));
    const rows = [['Filesystem', 'Size', 'Used', 'Available', 'Use%']];
    await shell.forEach(orDefault(args.operands, '/'), async (item) => {
      const { capacity, used, remaining } = await capacityOf(item);
      const name = isCluster(item.fs) ? item.fs.uri : 'file:///';
      rows.push([name, size(capacity), size(used), size(remaining), `${Math.round((100 * used) / (capacity || 1))}%`]);
    });
    for (const line of rows.length > 1 ? table(rows, true) : []) await shell.out.line(line);
  },
};

async function capacityOf({ fs, path }: Item): Promise<{ capacity: number; used: number; remaining: number }> {
  if (isCluster(fs)) return fs.capacity();
  const { bsize, blocks, bfree, bavail } = await statfs(path).catch((error) => Promise.reject(localFault(error, path)));
  return { capacity: blocks * bsize, used: (blocks - bfree) * bsize, remaining: bavail * bsize };
}

/** A word stands where there is no number, as for a quota that is not set. */
type Column = [header: string, width: number, cell: (summary: ContentSummary) => number | string];

const left = (quota: number | undefined, used: number): number | string => (quota === undefined ? 'inf' : quota - used);

const QUOTA_COLUMNS: Column[] = [
  ['QUOTA', 12, ({ nameQuota }) => nameQuota ?? 'none'],
  ['REM_QUOTA', 15, ({ nameQuota, files, directories }) => left(nameQuota, files + directories)],
  ['SPACE_QUOTA', 15, ({ spaceQuota }) => spaceQuota ?? 'none'],
  ['REM_SPACE_QUOTA', 15, ({ spaceQuota, spaceConsumed }) => left(spaceQuota, spaceConsumed)],
];
const CONTENT_COLUMNS: Column[] = [
  ['DIR_COUNT', 12, ({ directories }) => directories],
  ['FILE_COUNT', 12, ({ files }) => files],
  ['CONTENT_SIZE', 18, ({ length }) => length],
];
const CODING_COLUMNS: Column[] = [
  ['ERASURECODING_POLICY', 20, ({ directories }) => (directories > 0 ? 'EC:' : 'Replicated')],
];
const SNAPSHOT_COLUMNS = ['LENGTH', 'FILE_COUNT', 'DIR_COUNT', 'SPACE_CONSUMED'].map((what, index): Column => [
  `SNAPSHOT_${what}`,
  [18, 24, 24, 28][index]!,
  () => 0,
]);

export const count: Command = {
  usage: '[-q] [-h] [-v] [-t] [-u] [-x] [-e] [-s] <path> ...',
  help: `Counts the directories, files and bytes under each path.
-q  quotas too     -u  quotas only     -h  numbers like 1.5 M     -v  with a header
-e  the storage scheme, which is always Replicated     -s  snapshots, of which there are none`,
  flags: ['q', 'h', 'v', 't', 'u', 'x', 'e', 's'],
  min: 0,
  async run(shell, args) {
    if (args.has('t') && args.has('q', 'u'))
      throw new HowdahError('UNSUPPORTED', 'Howdah has no storage types. Leave out -t.');
    const size = sizeFormat(args.has('h'));
    const columns = [
      ...(args.has('q', 'u') ? QUOTA_COLUMNS : []),
      ...(args.has('u') ? [] : CONTENT_COLUMNS),
      ...(args.has('e') ? CODING_COLUMNS : []),
      ...(args.has('s') ? SNAPSHOT_COLUMNS : []),
    ];
    const print = (cells: (string | number)[], path: string): Promise<void> => {
      const padded = cells.map((cell, i) => (typeof cell === 'number' ? size(cell) : cell).padStart(columns[i]![1]));
      return shell.out.line([...padded, path].join(' '));
    };
    if (args.has('v'))
      await print(
        columns.map(([header]) => header),
        'PATHNAME',
      );
    await shell.forEach(orDefault(args.operands, '.'), async (item) => {
      const summary = await summaryOf(item);
      await print(
        columns.map(([, , cell]) => cell(summary)),
        item.shown,
      );
    });
  },
};
