import { HowdahError } from '#base';
import { Home, howdahCommand, isOwnWorker, reinstateWorker, retireWorker, workerNamed } from '#cluster';
import type { proto } from '#rpc';
import type { AdminCommand } from './command.ts';
import { hostOf } from './report.ts';
import { Session } from './session.ts';
import { counted, print, progressTeller, say } from '../terminal.ts';

export const decommission: AdminCommand = {
  operands: 'HOST',
  help: "Copies a DataNode's blocks to the others, and returns when it may be switched off.",
  arity: [1, 1],
  async run([host], properties) {
    await drain(await Session.open(properties), host!);
    const next = isOwnWorker(new Home(), host!) ? 'retire' : 'host remove';
    print(`${host} is decommissioned, and may be switched off: ${howdahCommand()} admin ${next} ${host}`);
  },
};

export const retire: AdminCommand = {
  operands: 'HOST',
  help: 'Decommissions a worker if need be, then stops its daemons and leaves it out of later starts.',
  arity: [1, 1],
  async run([host], properties) {
    const home = new Home();
    const worker = workerNamed(home, host!);
    await drain(await Session.open(properties), host!);
    const directories = await retireWorker(home, worker, say);
    print(`${host} is retired. To bring it back: ${howdahCommand()} admin recommission ${host}`);
    if (directories.length > 0) print(`No file depends on what it has left in ${directories.join(' and ')}.`);
  },
};

export const recommission: AdminCommand = {
  operands: 'HOST',
  help: 'Puts a decommissioned or retired worker back into service.',
  arity: [1, 1],
  async run([host], properties) {
    await (await Session.open(properties)).admin.recommission(host!);
    await reinstateWorker(new Home(), host!, say);
    print(`${host} is in service.`);
  },
};

export async function drain({ admin }: Session, host: string): Promise<void> {
  const tell = progressTeller();
  const nodes = await admin.decommission(host, {
    onProgress: (state) => tell(`Do not switch ${host} off yet. ${obstacle(state)} It goes on if you press Ctrl-C.`),
  });
  if (nodes.every((node) => node.service === 'DECOMMISSIONED')) return;
  throw new HowdahError('CANCELLED', `${host} was recommissioned meanwhile, so it must not be switched off.`);
}

function obstacle({ safeMode, nodes, missingBlocks, underReplicatedBlocks }: proto.StorageReport): string {
  if (safeMode) return `No block is copied in safe mode. ${safeMode}`;
  if (underReplicatedBlocks > 0) {
    const full = nodes.filter((node) => node.live && node.service === 'IN_SERVICE' && node.space?.remaining === 0);
    const hint = full.length > 0 ? ` There is no room on ${full.map(hostOf).join(', ')}.` : '';
    return `${counted(underReplicatedBlocks, 'block')} left to copy.${hint}`;
  }
  if (missingBlocks > 0) return `It may hold blocks that are missing: see ${howdahCommand()} fsck /.`;
  return `Waiting for its writers to finish (see ${howdahCommand()} fsck / -openforwrite), and for silent DataNodes.`;
}
