import { Hono } from 'hono';
import type { Admission } from '../admission.ts';
import type { GatewayContext } from '../context.ts';
import { uiRoutes } from '../ui/routes.ts';
import { webHdfsRoutes } from '../webhdfs/routes.ts';
import { identifyCallers, type HttpEnv } from './callers.ts';
import { objectionTo } from './guards.ts';
import { monitoringRoutes } from './monitoring.ts';

/** Every route that the gateway serves, behind the guards. */
export function httpApp(context: GatewayContext, admission: Admission): Hono<HttpEnv> {
  const app = new Hono<HttpEnv>();
  app.use(async (c, next) => {
    const objection = objectionTo(c.env.incoming, c.req.path, context.hostNames);
    return objection === undefined ? next() : c.text(`${objection}\n`, 403);
  });
  app.use(identifyCallers(admission, context.clusterId));
  app.route('/', webHdfsRoutes(context));
  app.route('/', monitoringRoutes(context));
  app.route('/', uiRoutes(context));
  return app;
}
