import type { SecureContextOptions } from 'node:tls';
import type * as proto from './generated/index.ts';

export const LOOPBACK = '127.0.0.1';

/**
 * Daemons are known by what the cluster has certified them to be, and not by their addresses, which may change. The
 * names can never be real ones, so a worker's certificate is of no use against a browser that trusts the cluster.
 */
export const CERTIFIED_NAMES = { masters: 'master.howdah.invalid', hosts: 'host.howdah.invalid' } as const;

export const MIN_TLS_VERSION = 'TLSv1.3';

/** A daemon's key and certificate chain, which are replaced while it runs. */
export class LiveCertificate {
  private readonly servers: { setSecureContext(options: SecureContextOptions): void }[] = [];

  constructor(
    readonly key: string,
    public chain: string,
  ) {}

  /** Makes a TLS server present this certificate, and each later one. */
  presentOn(server: LiveCertificate['servers'][number]): void {
    this.servers.push(server);
    this.renew(this.chain);
  }

  renew(chain: string): void {
    this.chain = chain;
    for (const server of this.servers)
      server.setSecureContext({ key: this.key, cert: chain, minVersion: MIN_TLS_VERSION });
  }
}

/** How a daemon is reached in a cluster that other hosts can join. */
export interface Network {
  bindHost: string;
  /** As it stands before the port in an address. */
  advertisedHost: string;
  certificate: LiveCertificate;
  /** Only the NameNode has one. */
  registrar?: Registrar;
}

/** What the NameNode needs of the masters' home, to admit others. */
export interface Registrar {
  charter: proto.Charter;
  /** All of the cluster's keys. */
  identity: string;
  /** The daemons that should run in this home. */
  ownDaemons(): { role: string; host: string }[];
  /** Returns a chain in PEM. */
  certify(publicKey: Buffer, holder: { host: string; isMaster: boolean }): Promise<string>;
}

/** A host as it stands before a port, where an IPv6 address needs brackets. */
export function bracketed(host: string): string {
  return host.includes(':') ? `[${host}]` : host;
}

export function isLoopback(host: string): boolean {
  return /^(localhost|::1|127\.\d+\.\d+\.\d+)$/.test(host);
}
