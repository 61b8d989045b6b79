import { createHash, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:tls';
import { HowdahError, messageOf } from '#base';
import { bracketed, type Identity } from '#rpc';
import { shellQuote } from '../hints.ts';
import type { Home } from '../home.ts';
import { readTrust } from '../identity.ts';
import { isJoined, readCharter, readLayout, type Layout, type Standing } from '../layout.ts';

const HANDSHAKE_TIMEOUT_MS = 5000;
const TOKEN = /howdah\.([\w-]{43})\.(([\w-]+)\.[\w-]{43})(?![\w-])/;

/** It says which cluster to expect, and proves to that cluster that its owner has invited the holder. */
export interface JoinToken {
  fingerprint: string;
  invitation: string;
  /** As the token says. The cluster has the last word. */
  kind: Exclude<Standing['kind'], 'master'>;
}

export function joinTokenFor(home: Home, invitation: string): string {
  // Only the masters read it, so its signature can go.
  return ['howdah', fingerprintOf(readTrust(home)), ...invitation.split('.', 2)].join('.');
}

/** Where other hosts reach the NameNode. */
export function joinAddress(home: Home): string {
  const layout = readLayout(home)!;
  return shellQuote(`${mastersHostOf(layout)}:${layout.ports.namenode}`);
}

function mastersHostOf(layout: Layout): string {
  const { address, master } = layout.standing!;
  return bracketed(isJoined(layout) ? master : address!);
}

/** Where browsers on other hosts reach the masters' gateway. */
export function secureWebUrl(home: Home): string {
  const layout = readLayout(home)!;
  return `https://${mastersHostOf(layout)}:${isJoined(layout) ? readCharter(home).webPort : layout.ports.web}`;
}

/** `echo` is part of the shell, so the token is in no process's arguments. */
export function joinCommand(home: Home, invitation: string): string {
  return `echo ${joinTokenFor(home, invitation)} | howdah join ${joinAddress(home)}`;
}

/** The text may be a whole join command. */
export function parseJoinToken(text: string): JoinToken {
  // Mail programs and terminals wrap long lines.
  const [, fingerprint, invitation, claims = ''] = TOKEN.exec(text.replaceAll(/\s/g, '')) ?? [];
  try {
    const invited = JSON.parse(Buffer.from(claims, 'base64url').toString()) as Identity;
    const kind = invited.kind !== 'daemon' ? 'client' : invited.role === 'secondarynamenode' ? 'secondary' : 'worker';
    return { fingerprint: fingerprint!, invitation: invitation!, kind };
  } catch {
    const message = 'That is no token to join with. One starts with "howdah.": check that you copied all of it.';
    throw new HowdahError('INVALID_ARGUMENT', message);
  }
}

export function fingerprintOf(certificate: string | Buffer): string {
  return createHash('sha256').update(new X509Certificate(certificate).raw).digest('base64url');
}

/**
 * The certificate with this fingerprint, from the chain that a server shows. Anyone can show it, so nothing is sent
 * here: the connections that follow are verified against it.
 */
export async function fetchTrust(host: string, port: number, fingerprint: string): Promise<string> {
  const address = `${bracketed(host)}:${port}`;
  const socket = connect({ host, port, rejectUnauthorized: false, ALPNProtocols: ['h2'] });
  try {
    await once(socket, 'secureConnect', { signal: AbortSignal.timeout(HANDSHAKE_TIMEOUT_MS) });
  } catch (cause) {
    socket.destroy();
    const { code = '' } = cause as NodeJS.ErrnoException;
    if (code.startsWith('ERR_SSL')) {
      const message = `What listens at ${address} does not speak TLS. Check the port, and that \`howdah init\` was run there.`;
      throw new HowdahError('BAD_STATE', message, { cause });
    }
    const reason = code === 'ABORT_ERR' ? 'it does not answer' : messageOf(cause) || code;
    throw new HowdahError('UNAVAILABLE', `Cannot reach the NameNode at ${address} (${reason}).`, { cause });
  }
  const root: Buffer | undefined = socket.getPeerCertificate(true).issuerCertificate?.raw;
  socket.destroy();
  if (root && fingerprintOf(root) === fingerprint) return new X509Certificate(root).toString();
  const message = `What listens at ${address} is not the cluster that made this token, so the token was not sent. Check the address.`;
  throw new HowdahError('UNAUTHENTICATED', message);
}
