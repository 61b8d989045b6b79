// Only a NameNode that can be joined, and `howdah init`, load this: the library is large.
import 'reflect-metadata';
import { createPrivateKey, generateKeyPairSync, randomBytes, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';
import { HowdahError } from '#base';
import type { CertificateAuthority } from '../identity.ts';

/** Browsers take no Ed25519 certificates. */
const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;
/** It is the cluster's identity, which every member has pinned, so it has to outlast the cluster. */
const AUTHORITY_LIFETIME_MS = 100 * 365 * DAY_MS;
/** For hosts whose clocks are behind. */
const BACKDATED_MS = DAY_MS;

export interface CertificateOrder {
  /** SubjectPublicKeyInfo, in DER. */
  publicKey: Buffer;
  host: string;
  /** DNS names and IP addresses. */
  names: string[];
  lifetimeMs: number;
}

export async function createCertificateAuthority(clusterId: string): Promise<CertificateAuthority> {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: ALGORITHM.namedCurve });
  const key = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  const name = [{ CN: [`Howdah cluster ${clusterId}`] }];
  const spki = publicKey.export({ type: 'spki', format: 'der' });
  const certificate = await sign(key, AUTHORITY_LIFETIME_MS, {
    subject: name,
    issuer: name,
    publicKey: spki,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(spki),
    ],
  });
  return { key, certificate };
}

/** The new certificate and then the authority's, in PEM. */
export async function issueCertificate(authority: CertificateAuthority, order: CertificateOrder): Promise<string> {
  const issuer = new x509.X509Certificate(authority.certificate);
  const names = order.names.map((value): x509.JsonGeneralName => ({ type: isIP(value) ? 'ip' : 'dns', value }));
  const certificate = await sign(authority.key, order.lifetimeMs, {
    subject: [{ CN: [order.host] }],
    issuer: issuer.subjectName,
    publicKey: parsePublicKey(order.publicKey),
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension(names),
      await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey),
    ],
  });
  return certificate + authority.certificate;
}

function parsePublicKey(spki: Buffer): x509.PublicKey {
  try {
    return new x509.PublicKey(spki);
  } catch (cause) {
    throw new HowdahError('INVALID_ARGUMENT', 'The key to certify is no SubjectPublicKeyInfo.', { cause });
  }
}

type Contents = Pick<x509.X509CertificateCreateWithKeyParams, 'subject' | 'issuer' | 'publicKey' | 'extensions'>;

async function sign(key: string, lifetimeMs: number, contents: Contents): Promise<string> {
  const pkcs8 = createPrivateKey(key).export({ type: 'pkcs8', format: 'der' });
  const certificate = await x509.X509CertificateGenerator.create({
    ...contents,
    serialNumber: `01${randomBytes(15).toString('hex')}`,
    notBefore: new Date(Date.now() - BACKDATED_MS),
    notAfter: new Date(Date.now() + lifetimeMs),
    signingAlgorithm: ALGORITHM,
    signingKey: await webcrypto.subtle.importKey('pkcs8', pkcs8, ALGORITHM, false, ['sign']),
  });
  return `${certificate.toString('pem')}\n`;
}
