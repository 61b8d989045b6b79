import { Channels, daemonServer, type RunningDaemon } from '#rpc';
import { Admission } from './admission.ts';
import type { GatewayContext } from './context.ts';
import { serveHdfs } from './hdfs/server.ts';
import { serveHttp } from './http/server.ts';
import { watchTraffic } from './metrics.ts';
import { Sessions } from './sessions.ts';

export async function startGateway(context: GatewayContext): Promise<RunningDaemon> {
  const channels = new Channels(context.dialing);
  const sessions = new Sessions(context, channels);
  const admission = new Admission(context, sessions);
  const metrics = watchTraffic(context.ports);
  const listeners = await Promise.all([serveHdfs(context, admission, sessions), serveHttp(context, admission)]);
  // Calls wait through the masters' outages, so there is nothing to be unready for.
  const server = daemonServer(context, () => ({ ready: true, reason: '' }), metrics);
  return {
    address: await server.listen(context.port),
    async stop() {
      for (const listener of [...listeners, server, channels]) listener.close();
    },
  };
}
