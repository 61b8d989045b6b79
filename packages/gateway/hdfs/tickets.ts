import { HowdahError } from '#base';
import type { KnownFile } from '#client';
import type { Authority, proto } from '#rpc';
import type { Principal } from '../sessions.ts';
import type { hadoop } from './messages.ts';

/** That of HDFS's block tokens, since not every client asks for a new one. */
const LIFETIME_MS = 10 * 60 * 60_000;

interface TicketClaims {
  read: { principal: Principal; file: KnownFile; block: proto.LocatedBlock };
  write: { blockId: number };
}

export type ReadTicket = TicketClaims['read'];

/** With anything for an identifier, some clients would start SASL. */
export const BLANK_TOKEN = { identifier: Buffer.alloc(0), password: Buffer.alloc(0), kind: '', service: '' };

/** Block tokens. A data transfer names no user, so the token of the call that led to it says what it may do. */
export class Tickets {
  constructor(private readonly authority: Authority) {}

  issue<Mode extends keyof TicketClaims>(mode: Mode, claims: TicketClaims[Mode]): hadoop.TokenInit {
    const sealed = this.authority.seal(`ticket to ${mode}`, { ...claims, expiresMs: Date.now() + LIFETIME_MS });
    return { ...BLANK_TOKEN, password: Buffer.from(sealed) };
  }

  redeem<Mode extends keyof TicketClaims>(mode: Mode, token: hadoop.Token | null): TicketClaims[Mode] {
    const sealed = token?.password.toString() ?? '';
    const claims = this.authority.unseal<TicketClaims[Mode] & { expiresMs: number }>(`ticket to ${mode}`, sealed);
    if (claims && claims.expiresMs > Date.now()) return claims;
    throw new HowdahError('UNAUTHENTICATED', `The block token ${claims ? 'has expired' : `is not one to ${mode}`}.`);
  }
}
