import type { hadoop } from '../messages.ts';
import type { Wire } from '../wire.ts';

/** An operation that has been accepted. */
export interface Transfer {
  reply?: hadoop.OpReplyInit;
  /** What follows the reply. */
  run?(wire: Wire): Promise<void>;
}
