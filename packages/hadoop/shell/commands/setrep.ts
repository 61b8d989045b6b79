import { setTimeout as sleep } from 'node:timers/promises';
import { DfsAdmin } from '#client';
import { UsageError, wholeNumber } from '../arguments.ts';
import type { Command } from '../command.ts';
import { refusal, type Item } from '../item.ts';
import { onCluster, onOwnCluster } from '../metadata.ts';
import type { Shell } from '../shell.ts';

const POLL_MS = 250;
const MAX_MINUTES_WITHOUT_PROGRESS = 10;

export const setrep: Command = {
  usage: '[-R] [-w] <rep> <path> ...',
  help: 'Sets the number of copies of files, and of all files below directories. With -w it waits until they exist.',
  flags: ['R', 'w'],
  min: 2,
  async run(shell, args) {
    const [count, ...paths] = args.operands;
    const replication = wholeNumber(count!, 'The replication');
    if (replication < 1) throw new UsageError('replication must be >= 1');
    const awaited: Item[] = [];
    await shell.forEachBelow(paths, true, async (item) => {
      if (item.status.isDirectory) return;
      await (args.has('w') ? onOwnCluster(item) : onCluster(item)).setReplication(item.path, replication);
      await shell.out.notice(`Replication ${replication} set: ${item.shown}`);
      if (args.has('w')) awaited.push(item);
    });
    if (awaited.length === 0) return;
    const admin = new DfsAdmin(await shell.connection());
    for (const item of awaited) await shell.attempt(() => awaitCopies(shell, admin, item, replication));
  },
};

async function awaitCopies(shell: Shell, admin: DfsAdmin, item: Item, replication: number): Promise<void> {
  await shell.out.write(`Waiting for ${item.shown} ...`);
  let best = { unsettled: Infinity, atMs: 0 };
  for (; ; await sleep(POLL_MS)) {
    const [{ nodes }, { blocks }] = await Promise.all([admin.report(), item.fs.open(item.path)]);
    // Hadoop waits for ever for more copies than there are nodes.
    const wanted = Math.max(
      1,
      Math.min(replication, nodes.filter((node) => node.live && node.service === 'IN_SERVICE').length),
    );
    const unsettled = blocks.filter(({ hosts }) => hosts.length !== wanted).length;
    if (unsettled === 0)
      return shell.out.notice(wanted < replication ? ` done, with one copy on each DataNode` : ' done');
    if (unsettled < best.unsettled) best = { unsettled, atMs: performance.now() };
    if (performance.now() - best.atMs > MAX_MINUTES_WITHOUT_PROGRESS * 60_000) {
      await shell.out.notice(' gave up');
      throw refusal(
        item,
        `No block has reached ${wanted} copies in ${MAX_MINUTES_WITHOUT_PROGRESS} minutes. Check the DataNodes' space`,
      );
    }
  }
}
