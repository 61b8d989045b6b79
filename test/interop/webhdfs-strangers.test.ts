import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { userInfo } from 'node:os';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Dfs } from '#client';
import { CHROMIUM, sharedBrowser } from '../support/browser.ts';
import { sharedCluster } from '../support/clusters.ts';
import { webHdfs } from '../support/webhdfs.ts';

const NOBODY = 65_534;
const OWNER = userInfo().username;
const SECRET = 'window.secret = "read"';

const cluster = sharedCluster({ only: 'storage' });
const server = () => cluster().env.HOWDAH_WEB_URL;
let dfs: Dfs;
beforeAll(async () => {
  dfs = new Dfs(await cluster().connect());
  await dfs.writeFile('/private', SECRET, { mode: 0o600 });
});

describe.skipIf(process.getuid() !== 0)('another account on the machine, over HTTP (needs root)', () => {
  const asNobody = (call, then) =>
    spawnSync('bash', ['-c', `exec 3<>/dev/tcp/127.0.0.1/${new URL(server()).port}; cat >&3; ${then}`], {
      uid: NOBODY,
      gid: NOBODY,
      cwd: '/',
      input: `${call.replace(' ', ' /webhdfs/v1')} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n`,
      encoding: 'utf8',
    });

  test.each([`user.name=${OWNER}`, `doas=${OWNER}`, `user.name=${OWNER}&data=true`])(
    'is itself, despite %s',
    (claim) => {
      const { stdout } = asNobody(`GET /private?op=OPEN&${claim}`, 'cat <&3');
      expect(stdout).toMatch(/^HTTP\/1.1 403.*user=nobody/s);
      expect(stdout).not.toContain(SECRET);
    },
  );

  test('may do what any user may', async () => {
    expect(asNobody(`PUT /tmp/mine?op=MKDIRS&user.name=${OWNER}`, 'cat <&3').stdout).toContain('{"boolean":true}');
    expect(await dfs.stat('/tmp/mine')).toMatchObject({ owner: 'nobody' });
  });

  test('does not become root by closing at once', async () => {
    const { pid } = (await cluster().daemons()).find(({ name }) => name === 'Gateway');
    // Frozen, the gateway is sure to find each socket closed by the time it looks.
    process.kill(pid, 'SIGSTOP');
    const codes = Array.from({ length: 10 }, () => asNobody(`PUT /other?op=MKDIRS&user.name=${OWNER}`, '').status);
    process.kill(pid, 'SIGCONT');
    expect(codes).toEqual(Array(10).fill(0));
    expect((await webHdfs(server(), 'PUT /owners?op=MKDIRS')).json).toEqual({ boolean: true });
    expect(await dfs.stat('/other')).toBeUndefined();
  });
});

describe.skipIf(!CHROMIUM)("in the owner's browser (needs Chromium)", () => {
  const browser = sharedBrowser();
  const url = (query) => `${server()}/webhdfs/v1/private?${query}&data=true`;
  async function pageAt(address) {
    const page = await browser().newPage();
    onTestFinished(() => page.close());
    await page.goto(address);
    return page;
  }

  test.each(['localhost', '127.0.0.1'])(
    'a page from another port of %s can neither read nor change a file',
    async (host) => {
      const site = createServer((_, response) => response.setHeader('Content-Type', 'text/html').end('<body>'));
      await once(site.listen(0, '127.0.0.1'), 'listening');
      onTestFinished(() => site.close().closeAllConnections());
      const page = await pageAt(`http://${host}:${site.address().port}`);

      const outcomes = await page.evaluate(
        async ([open, append, remove]) => {
          const tried = (work) =>
            work.then(
              () => 'done',
              () => 'failed',
            );
          const script = Object.assign(document.createElement('script'), { src: open });
          await new Promise((ended) => document.body.append(Object.assign(script, { onload: ended, onerror: ended })));
          await tried(fetch(append, { method: 'POST', mode: 'no-cors', body: 'more' }));
          return [window.secret, await tried(fetch(open)), await tried(fetch(remove, { method: 'DELETE' }))];
        },
        [url('op=OPEN'), url('op=APPEND'), url('op=DELETE')],
      );
      expect(outcomes).toEqual([undefined, 'failed', 'failed']);

      await page.setContent(`<form method="post" action="${url('op=TRUNCATE&newlength=0')}"><button>`);
      const [posted] = await Promise.all([page.waitForResponse(/TRUNCATE/), page.click('button')]);
      expect(posted.status()).toBe(403);
      expect(String(await dfs.readFile('/private'))).toBe(SECRET);

      await page.goto(`http://${host}:${site.address().port}`);
      await page.setContent(`<a href="${server()}">Howdah</a>`);
      const [linked] = await Promise.all([page.waitForResponse(`${server()}/overview`), page.click('a')]);
      expect(linked.status()).toBe(200);
    },
  );

  test('our own page can read it, and a stored page is saved, not shown', async () => {
    await dfs.writeFile('/page.html', '<script>document.title = "ran"</script>');
    const page = await pageAt(server());
    expect(await page.evaluate(async (open) => (await fetch(open)).text(), url('op=OPEN'))).toBe(SECRET);
    const opening = page.evaluate(() => location.assign('/webhdfs/v1/page.html?op=OPEN'));
    const [download] = await Promise.all([page.waitForEvent('download'), opening]);
    expect(download.suggestedFilename()).toBe('page.html');
  });
});
