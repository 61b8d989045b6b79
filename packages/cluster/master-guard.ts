import type { ClusterAddresses, Dialing } from '#rpc';
import { recordPathOf } from './daemon-records.ts';
import { howdahCommand } from './hints.ts';
import type { Home } from './home.ts';
import { ROLES } from './roles.ts';

const MASTERS = ['namenode', 'jobtracker'] as const;

/** Lets a master's port be dialled only while that master's process lives and has said that it listens there. */
export function masterGuard(home: Home, addresses: ClusterAddresses): Dialing {
  const remedy = `${howdahCommand()} start`;
  const masters = MASTERS.map(
    (role) => [addresses[role], { name: ROLES[role].name, recordPath: recordPathOf(home, { role }), remedy }] as const,
  );
  return { masters: Object.fromEntries(masters) };
}
