import { once } from 'node:events';
import type { Server } from 'node:net';
import { errnoOf, HowdahError, messageOf } from '#base';

export async function listen(server: Server, port: number): Promise<void> {
  const host = '127.0.0.1';
  try {
    await once(server.listen({ port, host, backlog: 1024 }), 'listening');
  } catch (cause) {
    const reason = errnoOf(cause) === 'EADDRINUSE' ? 'another program is using that port' : messageOf(cause);
    throw new HowdahError('BAD_STATE', `Cannot listen on ${host}:${port}: ${reason}.`, { cause });
  }
}
