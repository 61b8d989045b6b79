import { delimiter } from 'node:path';
import { HowdahError } from '#base';
import type { Settings } from '#config';
import type * as proto from '../generated/index.ts';
import { diskState, interpretersOn, obstacleTo } from './probes.ts';
import { maxOpenFiles } from './process-metrics.ts';

/** More than a cluster of fifty hosts has daemons. */
const MAX_DIALS = 256;

/** What a daemon can see of its machine and its network. */
export async function examine(
  { dataDir, settings }: { dataDir: string; settings: Settings },
  { dial, blockDisks, interpreters }: proto.ExamineRequest,
): Promise<proto.ExaminationInit> {
  if (dial.length > MAX_DIALS) {
    throw new HowdahError('LIMIT_EXCEEDED', `A daemon tries at most ${MAX_DIALS} addresses, not ${dial.length}.`);
  }
  const taskPath = [settings.get('taskPath'), process.env.PATH].filter(Boolean).join(delimiter);
  const [disks, obstacles, found] = await Promise.all([
    Promise.all([dataDir, ...(blockDisks ? settings.get('dataDirectories') : [])].map(diskState)),
    Promise.all(dial.map(async (address) => [address, await obstacleTo(address)] as const)),
    interpreters ? interpretersOn(taskPath) : {},
  ]);
  return {
    disks,
    unreachable: Object.fromEntries(obstacles.flatMap(([address, why]) => (why ? [[address, why]] : []))),
    interpreters: found,
    maxOpenFiles: maxOpenFiles(),
  };
}
