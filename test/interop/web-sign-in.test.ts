import { describe, expect, onTestFinished, test } from 'vitest';
import { button, CHROMIUM, link, lists, region, sharedBrowser, shows, visit } from '../support/browser.ts';
import { loopbackHomes } from '../support/joined-homes.ts';

describe.skipIf(!CHROMIUM)('signing in, in Chromium', () => {
  const browser = sharedBrowser();

  // Over TLS the gateway treats even its own machine as a stranger.
  test('a token lets a user in as themselves, until they sign out or are removed', async () => {
    const homes = loopbackHomes();
    onTestFinished(() => homes.close());
    const [master, laptop] = [homes.home('master'), homes.home('laptop')];
    await master.init('--workers=1');
    await laptop.join(await master.succeed(['admin', 'user', 'add', 'ada']));
    await master.succeed(['fs', '-mkdir', '/closed']);
    await master.succeed(['fs', '-chmod', '700', '/closed']);
    const token = await laptop.succeed(['token']);
    const { web } = master.read('cluster.json').ports;

    const page = await visit(browser(), `https://localhost:${web}/files/closed`, { ignoreHTTPSErrors: true });
    async function signIn(text: string) {
      await page.getByLabel('Token').fill(text);
      await button(page, 'Sign in').click();
    }
    await signIn('not a token');
    await shows(page.getByRole('alert'), 'That token was refused');
    await signIn(token);
    await shows(page.locator('main'), 'Permission denied: user=ada');
    expect(await page.evaluate(() => document.cookie)).toBe('');
    expect(await page.context().cookies()).toMatchObject([{ secure: true, sameSite: 'Strict' }]);

    await link(page, 'Files').click();
    await page
      .locator('input[type=file]')
      .setInputFiles({ name: 'a', mimeType: 'text/plain', buffer: Buffer.from('a') });
    await lists(page.locator('.entry'), ['a']);
    expect(await master.succeed(['fs', '-stat', '%u', '/user/ada/a'])).toBe('ada\n');
    await link(page, 'Cluster').click();
    await shows(region(page, 'Health'), 'Healthy');

    await button(page, 'Sign out').click();
    await signIn(token);
    await button(page, 'Sign out').waitFor();
    await master.succeed(['admin', 'user', 'remove', 'ada']);
    await page.getByLabel('Token').waitFor();

    // A token that is no good does not lock out one who needs none.
    const cookies = [{ name: 'howdah-credential', value: 'stale', domain: 'localhost', path: '/' }];
    const local = await visit(browser(), `http://localhost:${web}/`, { storageState: { cookies, origins: [] } });
    await shows(region(local, 'Health'), 'Healthy');
    expect(await button(local, 'Sign out').count()).toBe(0);
  });
});
