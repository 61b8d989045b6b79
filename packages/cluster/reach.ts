import { Channels, type Caller, type Dialing } from '#rpc';
import { recordPathOf } from './daemon-records.ts';
import { howdahCommand } from './hints.ts';
import type { Home } from './home.ts';
import { HOST_FILE, readCredential, readTrust, type HostCredentials } from './identity.ts';
import { addressesOf, readLayout, type Layout } from './layout.ts';
import { ROLES } from './roles.ts';

const MASTERS = ['namenode', 'jobtracker'] as const;

/** With TLS or, in a local cluster, only while a master's process lives and has said that it listens on its port. */
export function dialingOf(home: Home, { ports, standing }: Layout): Dialing {
  if (standing) return { trust: readTrust(home) };
  const addresses = addressesOf(ports);
  const remedy = `${howdahCommand()} start`;
  const masters = MASTERS.map(
    (role) => [addresses[role], { name: ROLES[role].name, recordPath: recordPathOf(home, { role }), remedy }] as const,
  );
  return { masters: Object.fromEntries(masters) };
}

/** For any daemon of the cluster. */
export function channelsOf(home: Home): Channels {
  const layout = readLayout(home);
  return new Channels(layout && dialingOf(home, layout));
}

/** For the daemons that run in this home. A client's gateway is on loopback, and has no certificate. */
export function ownChannelsOf(home: Home): Channels {
  return readLayout(home)?.standing?.kind === 'client' ? new Channels() : channelsOf(home);
}

/** For asking daemons how they are, which a worker's home can do without a user's credential. */
export function localCaller(home: Home): Caller {
  return { credential: home.read<HostCredentials>(HOST_FILE)?.credentials.host ?? readCredential(home).credential };
}
