import { createHmac, sign, timingSafeEqual, verify, type KeyObject } from 'node:crypto';
import { HowdahError } from '#base';
import type { Audience } from './contracts.ts';
import { describeIdentity, isDaemon, type DaemonRole, type Identity } from './identity.ts';
import type { Roll } from './roll.ts';

/** A signature takes a hundred times longer to check than a MAC, and callers present the same one over and over. */
const MAX_REMEMBERED_SIGNATURES = 10_000;

/** What an `Authority` has besides its secret, in a cluster that other hosts can join. */
export interface SharedKeys {
  publicKey: KeyObject;
  /** Only the masters' host has it. Elsewhere the secret is that host's own, and means nothing to the cluster. */
  privateKey?: KeyObject;
  /** A joined host's credentials, which it cannot make itself. */
  credentials?: Partial<Record<DaemonRole, string>>;
  /** Without it, revocation is left to the masters. */
  roll?: Roll;
}

/**
 * Signs and checks what the cluster vouches for. A token is `claims.mac`, under a secret that only the masters have.
 * Where hosts can join, a signature follows, which any of them can check. The masters go by the MAC alone, and other
 * hosts are never shown it, so no host can pass for those who have called it.
 */
export class Authority {
  private readonly soundSignatures = new Set<string>();

  constructor(
    private readonly secret: Buffer,
    /** The user who created the cluster, and is its superuser. */
    readonly owner: string,
    private readonly shared?: SharedKeys,
  ) {}

  /** Absent in a local cluster. */
  get roll(): Roll | undefined {
    return this.shared?.roll;
  }

  /** Whether the cluster believes what this host seals. */
  get speaksForCluster(): boolean {
    return !this.shared || this.shared.privateKey !== undefined;
  }

  /** A bearer credential. */
  issue(identity: Identity): string {
    return this.seal('credential', identity);
  }

  /** Good for one thing: to be exchanged for the credentials of this identity. */
  invite(identity: Identity & { expiresMs: number }): string {
    return this.seal('invitation', { ...identity, issuedMs: Date.now() });
  }

  /** What a daemon of this host presents. */
  credentialOf(role: DaemonRole): string {
    return this.shared?.credentials?.[role] ?? this.issue({ kind: 'daemon', role });
  }

  /** The identity behind a call, which is `actAs` if the credential may act for other users. */
  authenticate(credential: string | undefined, actAs?: string, audience: Audience = 'masters'): Identity {
    const identity = audience === 'newcomers' ? this.invited(credential) : this.holderOf(credential, audience);
    const { memberId, expiresMs } = identity;
    if (memberId !== undefined && this.roll?.includes(memberId) === false) {
      const message = `${describeIdentity(identity)} has been removed from the cluster. Its owner can give you a new token to join with.`;
      throw new HowdahError('UNAUTHENTICATED', message);
    }
    if (expiresMs !== undefined && expiresMs <= Date.now()) {
      const remedy = audience === 'newcomers' ? "Ask the cluster's owner for another" : '`howdah token` makes another';
      throw new HowdahError('UNAUTHENTICATED', `The token expired at ${new Date(expiresMs).toISOString()}. ${remedy}.`);
    }
    if (actAs === undefined) return identity;
    if (audience === 'newcomers' || !(this.isOwner(identity) || isDaemon(identity, 'gateway', 'jobtracker'))) {
      throw new HowdahError('PERMISSION_DENIED', `${describeIdentity(identity)} may not act for the user ${actAs}.`);
    }
    return { kind: 'user', user: actAs, memberId, expiresMs };
  }

  /** The owner in person: a task of the owner's does not count. */
  isOwner(identity: Identity): boolean {
    return identity.kind === 'user' && identity.user === this.owner;
  }

  /** Signs claims. The purpose is signed too, so that a token of one kind never passes as another. */
  seal(purpose: string, claims: unknown): string {
    const body = Buffer.from(JSON.stringify(claims)).toString('base64url');
    const text = `${purpose}\n${body}`;
    const { privateKey } = this.shared ?? {};
    const proofs = privateKey ? [this.macOf(text), sign(null, Buffer.from(text), privateKey)] : [this.macOf(text)];
    return [body, ...proofs.map((proof) => proof.toString('base64url'))].join('.');
  }

  /** The claims of a token that this cluster sealed for this purpose. */
  unseal<Claims>(purpose: string, token: string, audience: Audience = 'masters'): Claims | undefined {
    const [body = '', mac = '', signature = ''] = token.split('.', 3);
    const text = `${purpose}\n${body}`;
    const [given, expected] = [Buffer.from(mac, 'base64url'), this.macOf(text)];
    const isSound =
      (given.length === expected.length && timingSafeEqual(given, expected)) ||
      ((audience === 'hosts' || !this.speaksForCluster) && this.isSigned(text, signature));
    return isSound ? (JSON.parse(Buffer.from(body, 'base64url').toString()) as Claims) : undefined;
  }

  private holderOf(credential: string | undefined, audience: Audience): Identity {
    const identity = credential === undefined ? undefined : this.unseal<Identity>('credential', credential, audience);
    if (identity) return identity;
    const fault = credential === undefined ? 'carries no credential' : 'carries a credential of another cluster';
    throw new HowdahError('UNAUTHENTICATED', `The call ${fault}. Check that HOWDAH_HOME names this cluster's home.`);
  }

  private invited(invitation = ''): Identity {
    const identity = this.unseal<Identity>('invitation', invitation);
    if (identity) return identity;
    throw new HowdahError(
      'UNAUTHENTICATED',
      'That is no token to join this cluster with. Check that you copied it all.',
    );
  }

  private macOf(text: string): Buffer {
    return createHmac('sha256', this.secret).update(text).digest();
  }

  private isSigned(text: string, signature: string): boolean {
    const signed = `${text}.${signature}`;
    if (this.soundSignatures.has(signed)) return true;
    if (!this.shared || !verify(null, Buffer.from(text), this.shared.publicKey, Buffer.from(signature, 'base64url'))) {
      return false;
    }
    if (this.soundSignatures.size >= MAX_REMEMBERED_SIGNATURES) this.soundSignatures.clear();
    this.soundSignatures.add(signed);
    return true;
  }
}

/** As much of a credential as this audience needs to see. */
export function shownTo(audience: Audience, credential: string): string {
  if (audience !== 'hosts') return credential;
  const [body, , signature] = credential.split('.');
  return signature === undefined ? credential : `${body}..${signature}`;
}
