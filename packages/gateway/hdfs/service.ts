import type { Admission } from '../admission.ts';
import type { GatewayContext } from '../context.ts';
import type { Sessions } from '../sessions.ts';
import type { OpenBlocks } from './open-blocks.ts';
import type { Tickets } from './tickets.ts';

/** What all hdfs:// connections share. */
export interface HdfsService {
  context: GatewayContext;
  admission: Admission;
  sessions: Sessions;
  tickets: Tickets;
  openBlocks: OpenBlocks;
}
