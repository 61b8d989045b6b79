import { readFile } from 'node:fs/promises';
import { Hono } from 'hono';
import { installedPath } from '#base';
import { pageAt } from '#web';
import type { GatewayContext } from '../context.ts';
import type { HttpEnv } from '../http/callers.ts';
import { successorOf } from './hadoop-addresses.ts';

/** No inline code, nothing from elsewhere, and no way for a script to turn text into markup. */
const PAGE_POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  ...['base-uri', 'form-action', 'frame-ancestors', 'trusted-types'].map((directive) => `${directive} 'none'`),
  "require-trusted-types-for 'script'",
].join('; ');

const ASSET_TYPES = { 'app.js': 'text/javascript', 'app.css': 'text/css', 'icon.svg': 'image/svg+xml' };

const built = (name: string): Promise<string> => readFile(installedPath(`dist/web/${name}`), 'utf8');

/** The web UI. Its page holds no data, so it is served to anyone. It must be mounted last, as it takes every path. */
export function uiRoutes(context: GatewayContext): Hono<HttpEnv> {
  const app = new Hono<HttpEnv>();
  app.on(['GET', 'POST'], '/api/:name', async (c) => (await import('./api.ts')).answer(c, context));
  for (const [name, type] of Object.entries(ASSET_TYPES)) {
    app.get(`/assets/${name}`, async (c) => c.body(await built(name), 200, { 'Content-Type': type }));
  }
  app.get('*', async (c) => {
    const url = new URL(c.req.url);
    const successor = successorOf(url);
    if (successor !== undefined) return c.redirect(successor);
    return c.html(await built('index.html'), pageAt(url.pathname) ? 200 : 404, {
      'Content-Security-Policy': PAGE_POLICY,
    });
  });
  return app;
}
