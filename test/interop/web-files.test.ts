import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { beforeAll, describe, expect, test } from 'vitest';
import { Dfs } from '#client';
import { filesAddress } from '#web';
import { button, CHROMIUM, link, lists, region, sharedBrowser, shows, visit } from '../support/browser.ts';
import { sharedCluster } from '../support/clusters.ts';
import { directoryWith, eventually } from '../support/jobs.ts';

describe.skipIf(!CHROMIUM)('files, in Chromium', () => {
  const cluster = sharedCluster({ workers: 2 });
  const browser = sharedBrowser();
  let dfs: Dfs;
  beforeAll(async () => {
    dfs = new Dfs(await cluster().connect());
  });

  const open = (path: string, options?) => visit(browser(), cluster().env.HOWDAH_WEB_URL + path, options);
  async function openWith(directory: string, files: Record<string, string>, options?) {
    await dfs.mkdir(directory);
    for (const [name, content] of Object.entries(files)) {
      await dfs.writeFile(`${directory}/${name}`, content, { parents: true });
    }
    return open(filesAddress(directory), options);
  }
  const names = (page: Page) => page.locator('.entry .name');
  const textOf = async (path: string) => (await dfs.readFile(path)).toString();
  const choose = (page: Page, name: string, content: string | Buffer) =>
    page.locator('input[type=file]').setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(content) });
  async function answerDialog(page: Page, text: string) {
    await page.getByRole('dialog').waitFor();
    await page.keyboard.insertText(text);
    await page.keyboard.press('Enter');
  }

  test("the tutorials' ways to a file all arrive", async () => {
    await dfs.writeFile('/counts/part-00000', 'ant\t2\nbee\t1\n', { parents: true });
    const page = await open('/');
    await link(page, 'Browse the file system').click();
    await link(page, 'counts').click();
    await link(page, 'part-00000').click();
    await lists(page.locator('.grid tr'), ['ant\t2', 'bee\t1']);
    await link(page, 'Blocks').click();
    await shows(page.getByRole('table', { name: 'Blocks' }), /worker-1\s+worker-2/);
    await page.goBack();
    await link(page.getByLabel('Path'), 'counts').click();
    await lists(names(page), ['part-00000']);

    for (const [old, path] of Object.entries({
      '/explorer.html': '/',
      '/explorer.html#/counts': '/counts',
      '/filebrowser/': dfs.workingDirectory,
      '/filebrowser/#/counts': '/counts',
    })) {
      await page.goto(old);
      await page.waitForURL(filesAddress(path));
    }
  });

  test('a dropped folder is uploaded whole', async () => {
    const local = directoryWith({ 'loose.txt': 'loose' });
    mkdirSync(join(local, 'tree/hollow'), { recursive: true });
    writeFileSync(join(local, 'tree/leaf'), 'green');
    const page = await openWith('/dropped', {});
    await shows(page.locator('main'), 'This folder is empty');
    const devTools = await page.context().newCDPSession(page);
    const data = { items: [], files: [join(local, 'tree'), join(local, 'loose.txt')], dragOperationsMask: 1 };
    const drag = (type) => devTools.send('Input.dispatchDragEvent', { type, x: 400, y: 300, data });
    await drag('dragEnter');
    await drag('dragOver');
    await page.getByText('Drop to upload').waitFor();
    await drag('drop');
    await shows(region(page, 'Uploads'), 'Uploaded 3 of 3');
    await lists(names(page), ['tree', 'loose.txt']);
    expect(await textOf('/dropped/tree/leaf')).toBe('green');
    expect((await dfs.stat('/dropped/tree/hollow'))?.isDirectory).toBe(true);
  });

  test('an upload shows progress, and replaces a file only when told to and only once it is whole', async () => {
    const page = await openWith('/replaced', { a: 'old' });
    const tray = region(page, 'Uploads');
    const devTools = await page.context().newCDPSession(page);
    const limitUpload = (uploadThroughput) =>
      devTools.send('Network.emulateNetworkConditions', {
        offline: false,
        latency: 0,
        downloadThroughput: -1,
        uploadThroughput,
      });
    await limitUpload(100_000);
    await choose(page, 'a', Buffer.alloc(10 << 20));
    await button(tray, 'Replace').click();
    await shows(tray, /\d KiB of 10 MiB/);
    await button(tray, 'Cancel').click();
    await shows(tray, 'Cancelled');
    await lists(names(page), ['a']);
    expect(await textOf('/replaced/a')).toBe('old');

    await limitUpload(-1);
    await choose(page, 'a', 'new');
    await button(tray, 'Replace').click();
    await shows(tray, 'Uploaded 1 of 1');
    expect(await textOf('/replaced/a')).toBe('new');
  });

  test('a file is renamed, protected, deleted and restored', async () => {
    const page = await openWith('/work', { draft: 'text' });
    await button(page, 'New folder').click();
    await answerDialog(page, 'done');
    await lists(names(page), ['done', 'draft']);

    await link(page, 'draft').click();
    await button(page, 'Rename').click();
    await answerDialog(page, 'missing/final');
    await shows(page.getByRole('dialog').getByRole('alert'), '/work/missing');
    await page.getByRole('dialog').getByRole('textbox').fill('done/final');
    await page.keyboard.press('Enter');
    await page.waitForURL('/files/work/done/final');

    await button(page, 'Permissions').click();
    await page.getByLabel('Others may read').uncheck();
    await page.getByLabel('Owner', { exact: true }).fill('ada');
    await page.getByLabel('Copies').fill('1');
    await button(page, 'Apply').click();
    await shows(page.locator('.facts'), /ada[^]*rw-r-----/);
    expect(await dfs.stat('/work/done/final')).toMatchObject({ mode: 0o640, owner: 'ada', replication: 1 });

    await button(page, 'Delete').click();
    await shows(page.locator('main'), 'This folder is empty');
    await button(page, 'Undo').click();
    await page.getByLabel('Select final').check();
    await button(page, 'Delete').click();
    await shows(page.locator('main'), 'This folder is empty');

    await dfs.writeFile('/work/done/final', 'newer');
    await link(page, 'Trash').click();
    await lists(names(page), ['/work/done/final']);
    await button(page, 'Restore').click();
    await answerDialog(page, 'older');
    await shows(page.locator('main'), 'The trash is empty');
    expect([await textOf('/work/done/older'), await textOf('/work/done/final')]).toEqual(['text', 'newer']);
  });

  test('a directory of many pages is sorted and filtered whole, and the view has an address', async () => {
    const many = Array.from({ length: 2500 }, (_, index) => `d${String(index).padStart(4, '0')}`);
    const page = await openWith('/many', { small: 'x', large: 'xxx' });
    await Promise.all(many.map((name) => dfs.mkdir(`/many/${name}`)));
    await shows(page.locator('main'), '1 to 100 of 2,502');
    await link(page, 'Last').click();
    await lists(names(page), ['large', 'small']);
    await link(page, 'Size').click();
    await lists(names(page), ['large', 'small', ...many.slice(0, 98)]);
    await page.getByLabel('Filter by name').fill('D249');
    await page.reload();
    await lists(names(page), many.slice(2490));
  });

  test('hostile names and contents stay text, all the way there and back', async () => {
    const payload = '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"><script>alert(2)</script></svg>';
    const hostile = {
      '<img src=x onerror=alert(3)>.html': undefined,
      '"\'&amp; ?op=DELETE#%2e%2e%2F\\+.svg': undefined,
      ' __proto__  ': undefined,
      'two\nlines\u202etxt.exe': 'two\\nlines\\u202etxt.exe',
    };
    const page = await openWith('/hostile', {});
    for (const [name, shown = name] of Object.entries(hostile)) {
      await choose(page, name, payload);
      await eventually(async () => expect(await names(page).allTextContents()).toEqual([shown]));
      await names(page).click();
      await lists(page.locator('.lines'), [payload]);
      await page.reload();
      expect(await page.locator('h1').textContent()).toBe(shown);
      const [download] = await Promise.all([page.waitForEvent('download'), link(page, 'Download').click()]);
      expect(readFileSync(await download.path(), 'utf8')).toBe(payload);
      // Opened by its own address, it is saved too, and never shown.
      await Promise.all([page.waitForEvent('download'), page.evaluate((url) => location.assign(url), download.url())]);
      await button(page, 'Delete').click();
      await shows(page.locator('main'), 'This folder is empty');
    }
    const { headers } = await fetch(page.url());
    expect(headers.get('Content-Security-Policy')).toMatch(/script-src 'self';.*require-trusted-types-for 'script'/);
  });

  test('the keyboard is enough', async () => {
    const page = await openWith('/keys', { apple: '', apricot: 'orange', banana: '' });
    await lists(names(page), ['apple', 'apricot', 'banana']);
    await page.keyboard.type('/ap');
    await lists(names(page), ['apple', 'apricot']);
    for (const key of ['Tab', 'j', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
    await lists(page.locator('.lines'), ['orange']);
    await page.keyboard.type('gj');
    await page.waitForURL('/jobs');
  });

  test('the theme follows the system until it is switched', async () => {
    const page = await open('/trash', { colorScheme: 'dark' });
    const isDark = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 99);
    expect(await isDark()).toBe(true);
    await page.getByLabel('Switch between light and dark').click();
    await page.reload();
    expect(await isDark()).toBe(false);
  });
});
