import { createHmac, createPrivateKey, createPublicKey, randomBytes, randomUUID, type KeyObject } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { HowdahError, messageOf, writeFileDurably } from '#base';
import { Authority, Roll, type DaemonRole } from '#rpc';
import { howdahCommand } from './hints.ts';
import type { Home } from './home.ts';
import { isJoined, readCharter, readLayout } from './layout.ts';

const FORMAT_VERSION = 1;
export const IDENTITY_FILE = 'identity.json';
export const CREDENTIAL_FILE = 'credential.json';
export const HOST_FILE = 'host.json';
export const TRUST_FILE = 'ca.pem';

/** Makes an Ed25519 private key in PKCS #8 of the 32 bytes that follow it (RFC 8410). */
const ED25519_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

/** In PEM. */
export interface CertificateAuthority {
  key: string;
  certificate: string;
}

/** All of a cluster's keys. Only the masters' home has them, and the SecondaryNameNode's, to take its place. */
export interface StoredIdentity {
  formatVersion: number;
  clusterId: string;
  owner: string;
  secret: string;
  /** From `howdah init`. */
  certificateAuthority?: CertificateAuthority;
}

export interface UserCredential {
  user: string;
  credential: string;
}

/** What a host was given when it joined. */
export interface HostCredentials {
  nonce: string;
  credentials: Partial<Record<DaemonRole, string>>;
}

/** Gives a new home its id and secret, which then never change. The caller holds the home's lock. */
export async function ensureIdentity(home: Home): Promise<void> {
  if (home.read(IDENTITY_FILE) === undefined) {
    const identity: StoredIdentity = {
      formatVersion: FORMAT_VERSION,
      clusterId: randomUUID(),
      owner: loginName(),
      secret: randomBytes(32).toString('base64url'),
    };
    await home.write(IDENTITY_FILE, identity);
  }
  const authority = authorityOf(readStoredIdentity(home));
  const user = authority.owner;
  const owner: UserCredential = { user, credential: authority.issue({ kind: 'user', user }) };
  if (home.read<UserCredential>(CREDENTIAL_FILE)?.credential !== owner.credential)
    await home.write(CREDENTIAL_FILE, owner);
}

export function readStoredIdentity(home: Home): StoredIdentity {
  const identity = home.require<StoredIdentity>(IDENTITY_FILE);
  if (identity.formatVersion === FORMAT_VERSION) return identity;
  const message = `${home.root} has format ${identity.formatVersion}, but this Howdah knows only format ${FORMAT_VERSION}. Upgrade Howdah.`;
  throw new HowdahError('BAD_STATE', message);
}

/** For daemons. A client reads only its credential. */
export function readIdentity(home: Home): { clusterId: string; authority: Authority } {
  const layout = readLayout(home);
  if (!isJoined(layout)) {
    const identity = readStoredIdentity(home);
    return { clusterId: identity.clusterId, authority: authorityOf(identity, layout?.standing && new Roll()) };
  }
  const { clusterId, owner, publicKey } = readCharter(home);
  const credentials = layout?.standing?.kind === 'client' ? undefined : readHostCredentials(home);
  // It seals only what it will read itself, and any secret that lasts will do for that.
  const secret = Buffer.from(credentials?.host ?? readCredential(home).credential);
  const shared = { publicKey: createPublicKey(publicKey), credentials, roll: credentials && new Roll() };
  return { clusterId, authority: new Authority(secret, owner, shared) };
}

export function signingKeyOf({ secret }: StoredIdentity): KeyObject {
  const seed = createHmac('sha256', Buffer.from(secret, 'base64url')).update('signing key').digest();
  return createPrivateKey({ key: Buffer.concat([ED25519_PREFIX, seed]), format: 'der', type: 'pkcs8' });
}

function authorityOf(identity: StoredIdentity, roll?: Roll): Authority {
  const privateKey = identity.certificateAuthority && signingKeyOf(identity);
  const shared = privateKey && { privateKey, publicKey: createPublicKey(privateKey), roll };
  return new Authority(Buffer.from(identity.secret, 'base64url'), identity.owner, shared);
}

export function readCredential(home: Home): UserCredential {
  const held = home.read<UserCredential>(CREDENTIAL_FILE);
  if (held || !isJoined(readLayout(home))) return held ?? home.require(CREDENTIAL_FILE);
  const message = `${home.root} has only its daemons' credentials. To work here as a user, run ${howdahCommand()} join with a token from \`howdah admin user add\`.`;
  throw new HowdahError('UNAUTHENTICATED', message);
}

/** The credential of a user who has joined a cluster from this home. Others are known to their gateway without one. */
export function joinedUser(home: Home): UserCredential | undefined {
  return isJoined(readLayout(home)) ? home.read(CREDENTIAL_FILE) : undefined;
}

export function readHostCredentials(home: Home): HostCredentials['credentials'] {
  return home.require<HostCredentials>(HOST_FILE).credentials;
}

/** The cluster's certificate, in PEM. */
export function readTrust(home: Home): string {
  try {
    return readFileSync(home.path(TRUST_FILE), 'utf8');
  } catch (cause) {
    const message = `Cannot read the cluster's certificate (${messageOf(cause)}). Copy it from another host's home.`;
    throw new HowdahError('BAD_STATE', message, { cause });
  }
}

export function saveTrust(home: Home, certificate: string): Promise<void> {
  return writeFileDurably(home.path(TRUST_FILE), certificate, 0o644);
}

export function loginName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a uid that has no account.
    return process.env.USER || `uid${process.getuid?.()}`;
  }
}
