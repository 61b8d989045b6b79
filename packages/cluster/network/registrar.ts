import { createPublicKey } from 'node:crypto';
import { hostname } from 'node:os';
import { SETTING_GROUPS, SETTINGS, type Properties, type Settings } from '#config';
import { CERTIFIED_NAMES, LOOPBACK, type Registrar } from '#rpc';
import type { Home } from '../home.ts';
import { readStoredIdentity, signingKeyOf } from '../identity.ts';
import { activeMembers, readLayout, type Layout } from '../layout.ts';
import { hostOf } from '../roles.ts';

const ABOUT_ONE_MACHINE = /^howdah\.(tasktracker|gateway|java)\.|\.dir$/;

/** What other hosts take over from the masters' settings. A property that Howdah does not know may be a secret. */
export function sharedProperties(settings: Settings): Properties {
  const { Storage, Jobs } = SETTING_GROUPS;
  const names = [...Object.values({ ...Storage, ...Jobs }), SETTINGS.drainTimeoutMs, SETTINGS.checksumMode]
    .map(({ name }) => name)
    .filter((name) => !ABOUT_ONE_MACHINE.test(name));
  return Object.fromEntries(Object.entries(settings.toProperties()).filter(([name]) => names.includes(name)));
}

/** The names by which a browser may address a home's gateway. */
export function gatewayNames({ standing }: Layout, settings: Settings): string[] {
  const own = ['localhost', hostname().toLowerCase(), standing?.address ?? []].flat();
  return [...new Set([...own, ...settings.get('gatewayNames')])];
}

export function registrarOf(home: Home, layout: Layout, settings: Settings): Registrar {
  const identity = readStoredIdentity(home);
  const { clusterId, owner, certificateAuthority } = identity;
  const { jobtracker: jobtrackerPort, hdfs: hdfsPort, web: webPort } = layout.ports;
  const publicKey = createPublicKey(signingKeyOf(identity)).export({ type: 'spki', format: 'pem' }).toString();
  const mastersNames = [CERTIFIED_NAMES.masters, LOOPBACK, ...gatewayNames(layout, settings)];
  return {
    charter: { clusterId, owner, publicKey, jobtrackerPort, hdfsPort, webPort, properties: sharedProperties(settings) },
    identity: JSON.stringify(identity),
    // Workers are added and retired while the NameNode runs.
    ownDaemons: () =>
      activeMembers(readLayout(home) ?? layout).map((member) => ({ role: member.role, host: hostOf(member) })),
    async certify(key, { host, isMaster }) {
      const { issueCertificate } = await import('./certificates.ts');
      return issueCertificate(certificateAuthority!, {
        publicKey: key,
        host,
        names: [CERTIFIED_NAMES.hosts, ...(isMaster ? mastersNames : [])],
        lifetimeMs: settings.get('certificateLifetimeMs'),
      });
    },
  };
}
