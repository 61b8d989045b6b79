import { formatBytes } from '#base';
import { backUpMasters, checkpointsOf, Home, howdahCommand, joinAddress, restoreCluster } from '#cluster';
import type { proto } from '#rpc';
import type { AdminCommand } from './command.ts';
import { parseFlags } from './flags.ts';
import { lostBlocksOf } from './fsck-text.ts';
import { hostOf, setAsideTotals } from './report.ts';
import { Session } from './session.ts';
import { counted, print, progressTeller, say } from '../terminal.ts';

export const backup: AdminCommand = {
  operands: 'DIR',
  help: "Copies the namespace, the users and hosts, and the cluster's keys to a new directory. It copies no blocks.",
  arity: [1, 1],
  async run([directory]) {
    const asOf = await backUpMasters(new Home(), directory!);
    if (asOf) print(`The NameNode is down, so this is the SecondaryNameNode's copy, as of ${asOf.toISOString()}.`);
    print(`The backup is in ${directory}. Whoever can read it can act as the cluster's owner.`);
  },
};

export const checkpoints: AdminCommand = {
  operands: '',
  help: "Lists the SecondaryNameNode's dated copies of the namespace, oldest first.",
  arity: [0, 0],
  async run() {
    print(...(await checkpointsOf(new Home())));
  },
};

export const restore: AdminCommand = {
  operands: '[CHECKPOINT] [--from BACKUP] [--address HOST]',
  help: "Replaces a lost NameNode's namespace with the newest copy, a checkpoint or a backup, starts the cluster, and checks it.",
  arity: [0, 5],
  async run(words, properties) {
    const { values, positionals } = parseFlags(
      words,
      { from: { type: 'string' }, address: { type: 'string' } },
      [0, 1],
    );
    const home = new Home();
    const outcome = await restoreCluster(home, {
      checkpoint: positionals[0],
      backup: values.from,
      address: values.address,
      say,
      onRestored({ source, asOf, replacedStore }) {
        print(`Restored the namespace as of ${asOf.toISOString()} from ${source}. Any later change is lost.`);
        if (replacedStore) print(`The NameNode's former store is kept in ${replacedStore}.`);
      },
    });
    if (outcome === 'in place') return (await reportLosses(await Session.open(properties))) ? 0 : 1;
    print(
      "This host now runs the masters. The former masters' home must never be started again.",
      `Unless its name has moved here, run this on every other host and client: howdah join ${joinAddress(home)}`,
      `Then check the files: ${howdahCommand()} fsck /`,
    );
    return 0;
  },
};

export const deleteSetAside: AdminCommand = {
  operands: '',
  help: 'Deletes for good the replicas that a restored namespace knows nothing of.',
  arity: [0, 0],
  async run(_, properties) {
    const { admin } = await Session.open(properties);
    const before = await admin.report();
    const { replicas, bytes } = setAsideTotals(before);
    const tell = progressTeller();
    await admin.deleteSetAside({
      onProgress: (state) => tell(`${counted(setAsideTotals(state).replicas, 'replica')} left to delete.`),
    });
    print(replicas > 0 ? `Deleted ${counted(replicas, 'replica')}, ${formatBytes(bytes)}.` : 'Nothing is set aside.');
    print(...absentees(before));
  },
};

/** Returns whether every file of the restored namespace can be read. */
async function reportLosses({ admin }: Session): Promise<boolean> {
  const { files, healthy } = await admin.fsck('/', {
    onFile(file) {
      const lost = lostBlocksOf(file).length;
      if (lost > 0) print(`${file.path} lacks ${lost} of its ${counted(file.blocks.length, 'block')}.`);
    },
  });
  print(
    healthy
      ? `The namespace has ${counted(files, 'file')}, and no block is missing.`
      : `Those files were changed or deleted after the copy was made, or their DataNodes are down. To give them up: ${howdahCommand()} fsck / -delete`,
  );
  const state = await admin.report();
  const { replicas, bytes } = setAsideTotals(state);
  if (replicas > 0) {
    print(
      `Written after the copy was made, and now in no file: ${counted(replicas, 'replica')}, ${formatBytes(bytes)}.`,
      `They are kept, in case a newer namespace turns up, until you run: ${howdahCommand()} admin delete-set-aside`,
    );
  }
  print(...absentees(state));
  return healthy;
}

function absentees({ nodes }: proto.StorageReport): string[] {
  return nodes
    .filter((node) => !node.live && node.service !== 'DECOMMISSIONED')
    .map((node) => `A DataNode on ${hostOf(node)} is down, so its replicas are not counted.`);
}
