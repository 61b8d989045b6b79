import { HowdahError } from '#base';

/** `host` is a joined host as such. It may keep its certificates fresh, and nothing else. */
export type DaemonRole =
  'namenode' | 'secondarynamenode' | 'datanode' | 'jobtracker' | 'tasktracker' | 'gateway' | 'host';

/** What a credential's life depends on. */
interface Terms {
  /** It is good only while this member is on the roll. Only holders of the cluster's secret have one without. */
  memberId?: string;
  issuedMs?: number;
  expiresMs?: number;
}

/** Who is calling. Every core operation takes one. */
export type Identity = Terms &
  (
    | { kind: 'daemon'; role: DaemonRole; host?: string }
    | { kind: 'user'; user: string }
    | { kind: 'attempt'; user: string; jobId: string; attemptId: string }
  );

export function isDaemon(identity: Identity, ...roles: DaemonRole[]): boolean {
  return identity.kind === 'daemon' && roles.includes(identity.role);
}

export function requireDaemon(identity: Identity, ...roles: DaemonRole[]): void {
  if (isDaemon(identity, ...roles)) return;
  const message = `${describeIdentity(identity)} may not make this call, which is for a ${roles.join(' or ')}.`;
  throw new HowdahError('PERMISSION_DENIED', message);
}

export function describeIdentity(identity: Identity): string {
  switch (identity.kind) {
    case 'daemon':
      if (identity.host === undefined) return `A ${identity.role}`;
      return `The ${identity.role === 'host' ? 'host' : `${identity.role} of`} ${identity.host}`;
    case 'user':
      return `The user ${identity.user}`;
    case 'attempt':
      return `The task ${identity.attemptId}`;
  }
}
