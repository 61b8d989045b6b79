import { HowdahError } from '#base';
import { SETTINGS } from '#config';

const LONGEST_DAYS = 36_500;

/** The value of an `--expires` option, in milliseconds. */
export function parseLifetime(text: string): number {
  const lifetimeMs = /\D$/.test(text) ? SETTINGS.certificateLifetimeMs.type.parse(text) : undefined;
  if (lifetimeMs && lifetimeMs <= LONGEST_DAYS * 86_400_000) return lifetimeMs;
  throw new HowdahError('INVALID_ARGUMENT', `--expires is "${text}", but must be a time such as 30m, 12h or 7d.`);
}

export function until(expiresMs: number): string {
  return `until ${new Date(expiresMs).toISOString().replace(/\.\d+Z/, 'Z')}`;
}
