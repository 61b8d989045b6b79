import type { StartSystem } from '../contender.ts';
import { startHowdah } from '../howdah.ts';
import { checkGnuSort, checkPipeline, startGnuSort, startPipeline } from './shell.ts';
import { installDuckdb, startDuckdb } from './duckdb/system.ts';
import { installHadoop } from './hadoop/index.ts';
import { startHadoopSystem } from './hadoop/system.ts';
import { installSpark, startSpark } from './spark/system.ts';

export const PEER_NAMES = ['hadoop', 'spark', 'duckdb', 'gnu-sort', 'pipeline', 'no-tls'] as const;
export type PeerName = (typeof PEER_NAMES)[number];

export interface Peer {
  /** Quick when there is nothing left to do. Throws if a prerequisite is missing. */
  readonly install: () => Promise<unknown>;
  readonly start: StartSystem;
}

export const PEERS: Record<PeerName, Peer> = {
  hadoop: { install: installHadoop, start: startHadoopSystem },
  spark: { install: installSpark, start: startSpark },
  duckdb: { install: installDuckdb, start: startDuckdb },
  'gnu-sort': { install: checkGnuSort, start: startGnuSort },
  pipeline: { install: checkPipeline, start: startPipeline },
  'no-tls': {
    install: async () => {},
    start: (scratch, purpose) => startHowdah(scratch, { ...purpose, wire: 'plain' }),
  },
};
