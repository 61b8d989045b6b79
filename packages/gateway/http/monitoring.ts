import { Hono } from 'hono';
import { hasCode, messageOf } from '#base';
import { gatherMetrics, selectDaemons } from '#rpc';
import type { GatewayContext, ListedDaemon } from '../context.ts';
import type { HttpContext, HttpEnv } from './callers.ts';

/** `/health` and `/metrics`, of every daemon or of those that `?host=` and `?daemon=` select. Any user may look. */
export function monitoringRoutes(context: GatewayContext): Hono<HttpEnv> {
  const selected = async (c: HttpContext): Promise<ListedDaemon[]> =>
    selectDaemons(await context.listDaemons(), c.req.query());
  return new Hono<HttpEnv>()
    .onError((error, c) =>
      c.text(`${messageOf(error)}\n`, hasCode(error, 'UNAUTHENTICATED', 'PERMISSION_DENIED') ? 401 : 503),
    )
    .get('/health', async (c) => {
      await c.var.session();
      const daemons = await selected(c);
      if (daemons.length === 0) return c.notFound();
      const rows = daemons.map(({ name, host, health }) => ({ daemon: name, host, ...health }));
      return c.json(rows, rows.every(({ ready }) => ready) ? 200 : 503);
    })
    .get('/metrics', async (c) => {
      const { connection } = await c.var.session();
      const daemons = await selected(c);
      if (daemons.length === 0) return c.notFound();
      const { contentType, text } = await gatherMetrics(connection, daemons);
      return c.body(text, 200, { 'Content-Type': contentType });
    });
}
