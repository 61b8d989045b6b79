import { isDeepStrictEqual } from 'node:util';
import { HowdahError } from '#base';
import { runningDaemons } from '../daemon-records.ts';
import { withHomeLock } from '../file-lock.ts';
import { howdahCommand } from '../hints.ts';
import type { Home } from '../home.ts';
import { ensureIdentity, IDENTITY_FILE, readIdentity, readStoredIdentity, saveTrust } from '../identity.ts';
import { isJoined, readLayout, type Standing } from '../layout.ts';
import { prepareCluster, type ClusterRequest } from '../prepare.ts';
import { settleFacts, soleAddress, type HostFacts } from './addresses.ts';

export interface InitOptions extends ClusterRequest, HostFacts {
  say(this: void, line: string): void;
}

/** Makes this home the masters' of a cluster that others can join. A local cluster keeps its files. Safe to repeat. */
export async function initCluster(home: Home, options: InitOptions): Promise<void> {
  await home.create();
  await withHomeLock(home, options.say, async () => {
    const earlier = readLayout(home);
    if (isJoined(earlier)) {
      const message = `${home.root} has joined the cluster at ${earlier!.standing!.master}. For a new one, set HOWDAH_HOME to another directory.`;
      throw new HowdahError('BAD_STATE', message);
    }
    const standing = mastersStanding(options, earlier?.standing);
    const factsOf = ({ name, rack, address }: HostFacts = {}): unknown[] => [name, rack, address];
    if (runningDaemons(home).length > 0 && !isDeepStrictEqual(factsOf(standing), factsOf(earlier?.standing))) {
      throw new HowdahError(
        'BAD_STATE',
        `The cluster is running. Run ${howdahCommand()} stop first; its files are kept.`,
      );
    }
    await ensureCertificateAuthority(home);
    await prepareCluster(home, { ...options, standing }, options.say);
  });
}

export function mastersStanding(given: HostFacts, earlier: Standing | undefined): Standing {
  const { address = soleAddress(), ...facts } = settleFacts(given, earlier);
  return { kind: 'master', ...facts, address, master: earlier?.kind === 'master' ? earlier.master : address };
}

/** Needs no running cluster, so that a container can make one before it starts its daemons. */
export function inviteWorkers(home: Home, lifetimeMs: number): string {
  return readIdentity(home).authority.invite({ kind: 'daemon', role: 'host', expiresMs: Date.now() + lifetimeMs });
}

export function ownerOf(home: Home): string {
  return readStoredIdentity(home).owner;
}

async function ensureCertificateAuthority(home: Home): Promise<void> {
  await ensureIdentity(home);
  const identity = readStoredIdentity(home);
  if (!identity.certificateAuthority) {
    const { createCertificateAuthority } = await import('./certificates.ts');
    identity.certificateAuthority = await createCertificateAuthority(identity.clusterId);
    await home.write(IDENTITY_FILE, identity);
  }
  await saveTrust(home, identity.certificateAuthority.certificate);
}
