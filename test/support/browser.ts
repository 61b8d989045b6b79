import { spawnSync } from 'node:child_process';
import { chromium, type Browser, type BrowserContextOptions, type Locator, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { eventually } from './jobs.ts';

/** Empty if it is not installed. */
export const CHROMIUM = spawnSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).stdout.trim();

const KEEP_TO_ITSELF = ['--disable-quic', '--disable-background-networking', '--disable-component-update'];

/** One browser for all the tests of a file or `describe` block. */
export function sharedBrowser(): () => Browser {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', ...KEEP_TO_ITSELF] });
  });
  afterAll(() => browser?.close());
  return () => browser;
}

/** A window for the current test, which fails if a script throws or alerts, breaks the policy, or asks another origin. */
export async function visit(browser: Browser, url: string, options: BrowserContextOptions = {}): Promise<Page> {
  const { origin } = new URL(url);
  const page = await browser.newPage({ baseURL: origin, ...options });
  const misdeeds: string[] = [];
  page.setDefaultTimeout(60_000);
  page.on('pageerror', (error) => misdeeds.push(error.message));
  page.on('console', (message) => /Security Policy|Trusted/.test(message.text()) && misdeeds.push(message.text()));
  page.on('request', (request) => new URL(request.url()).origin !== origin && misdeeds.push(request.url()));
  page.on('dialog', (dialog) => {
    misdeeds.push(`${dialog.type()}: ${dialog.message()}`);
    void dialog.dismiss();
  });
  onTestFinished(async () => {
    await page.close();
    expect(misdeeds).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export const link = (page: Page | Locator, name: string) => page.getByRole('link', { name, exact: true });
export const button = (page: Page | Locator, name: string) => page.getByRole('button', { name, exact: true });
export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

/** Waits until an element shows this. */
export const shows = (element: Locator, text: string | RegExp) =>
  eventually(async () => expect((await element.allInnerTexts()).join('\n')).toMatch(text));

/** Waits until the elements have exactly these texts. Cells of a row are separated by tabs. */
export const lists = (elements: Locator, texts: string[]) =>
  eventually(async () => expect((await elements.allInnerTexts()).map((text) => text.trim())).toEqual(texts));
