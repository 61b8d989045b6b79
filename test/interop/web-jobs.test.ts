import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { button, CHROMIUM, link, lists, region, sharedBrowser, shows, visit } from '../support/browser.ts';
import { ownCluster, sharedCluster } from '../support/clusters.ts';
import { directoryWith, eventually, inBackground, jobIdIn, prose, succeed, upload } from '../support/jobs.ts';

const streaming = ({ input, output }, script: string, ...options: string[]) => {
  const mapper = join(directoryWith({ 'map.sh': `#!/bin/sh\n${script}\n` }), 'map.sh');
  return ['streaming', ...options, '-input', input, '-output', output, '-file', mapper, '-mapper', 'sh map.sh'];
};

describe.skipIf(!CHROMIUM)('jobs, in Chromium', () => {
  const browser = sharedBrowser();

  describe('on a sound cluster', () => {
    const cluster = sharedCluster({ workers: 2 });
    const open = (path: string, options?) => visit(browser(), cluster().env.HOWDAH_WEB_URL + path, options);

    test('a first visit leads from an upload through a job to its result', async () => {
      const page = await open('/');
      await shows(region(page, 'Health'), 'Healthy');
      const file = { name: 'a [1].txt', mimeType: 'text/plain', buffer: Buffer.from('to be or\nnot to be\n') };
      await region(page, 'Run your first job').locator('input[type=file]').setInputFiles(file);
      await shows(region(page, 'Uploads'), 'Uploaded 1 of 1');
      await button(page, 'Run').click();
      await link(page, 'View the output').click();
      await lists(page.locator('.grid tr'), ['be\t2', 'not\t1', 'or\t1', 'to\t2']);
      await link(page, 'Cluster').click();
      await shows(region(page, 'Latest jobs'), /wordcount[^]*Succeeded/);
      expect(await region(page, 'Run your first job').count()).toBe(0);
    });

    test("a job's tracking URL shows its retries, skew, counters and settings, also on a narrow screen", async () => {
      const script = `case $mapreduce_task_attempt_id in *m_000000_0) exit 1;; esac
        echo reporter:counter:Mine,Seen,7 >&2; awk '{ print $1; print "hot\\t" $0 $0 }'`;
      const job = streaming(await upload(cluster(), prose(3000)), script, '-D', 'mapreduce.job.reduces=3');
      const { stderr } = await cluster().run(job);
      const trackingUrl = /url to track the job: (\S+)/.exec(stderr)![1];
      const page = await visit(browser(), trackingUrl, { viewport: { width: 360, height: 700 } });
      await shows(page.locator('.heading'), /map\.sh\s+Succeeded/);
      await shows(region(page, 'Timeline'), /3 of 3 maps ran beside the data[^]*Failed\s+1[^]*Retry or backup\s+1/);
      await shows(region(page, 'Partition sizes'), 'Skewed');
      for (const [tab, text] of Object.entries({
        Overview: 'exited with code 1',
        'Tasks and logs': 'Map 0, try 2',
        Counters: /Seen\s+14/,
        Settings: /mapreduce\.job\.reduces\n.*\n3/,
        Cluster: 'worker-2',
        Files: /item|empty/,
      })) {
        await link(page, tab).click();
        await shows(page.locator('main'), text);
        expect(await page.evaluate(() => document.documentElement.scrollWidth), tab).toBe(360);
      }
    });

    test('a failed job appears in the list by itself, with its cause at the top', async () => {
      const page = await open('/jobs?state=failed');
      const script = 'echo "<img src=x onerror=alert(1)> is no number" >&2; exit 3';
      await cluster().run(streaming(await upload(cluster(), 'a\n'), script, '-D', 'mapreduce.job.name=<b>doomed'));
      await page.getByRole('link', { name: '<b>doomed' }).click();
      const cause = page.locator('.heading + .notice');
      await shows(cause, /exited with code 3[^]*<img src=x onerror=alert\(1\)> is no number/);
      await link(cause, 'Open its log').click();
      await shows(page.getByRole('log'), '<img src=x onerror=alert(1)> is no number');
    });

    test("a running job's log grows, and the job can be killed", async () => {
      const cue = join(directoryWith({}), 'cue');
      const script = `echo first >&2; until [ -e ${cue} ]; do sleep 0.1; done; echo second >&2; sleep 600`;
      const job = inBackground(cluster(), streaming(await upload(cluster(), 'a\n'), script));
      const page = await open(`/jobs/${await eventually(() => jobIdIn(job.stderr()))}/tasks`);
      await lists(page.getByRole('log'), ['first']);
      writeFileSync(cue, '');
      await lists(page.getByRole('log'), ['first\nsecond']);
      await button(page, 'Kill').click();
      await button(page, 'Kill the job').click();
      await shows(page.locator('.heading'), 'Killed');
      expect(await job.code).not.toBe(0);
    });
  });

  test('a dead worker, its blocks, a job that waits for it and a lost gateway are all explained', async () => {
    const cluster = await ownCluster({ workers: 2, properties: { 'howdah.datanode.dead-after': '3s' } });
    const kill = async (which) => {
      for (const { pid } of (await cluster.daemons()).filter(which)) process.kill(pid, 'SIGKILL');
    };
    const page = await visit(browser(), `${cluster.env.HOWDAH_WEB_URL}/`);
    const main = page.locator('main');
    const paths = await upload(cluster, 'a\n');
    await succeed(cluster, ['fs', '-D', 'dfs.replication=1', '-put', '-', '/only-copy'], { input: 'a' });
    await page.goto('/files/only-copy?view=blocks');
    const holder = await page.locator('td .badge').innerText();
    await link(page, 'Cluster').click();

    await kill(({ host }) => host === holder);
    await shows(main, `The DataNode and the TaskTracker of ${holder} are not working`);
    await shows(main, '1 block cannot be read');
    await shows(region(page, 'Endangered blocks'), /\/only-copy[^]*No host/);

    await kill(({ name }) => name === 'TaskTracker');
    await shows(main, 'No TaskTracker is connected');
    await page.goto(`/run?input=${paths.input}`);
    await button(page, 'Run').click();
    await shows(main, 'Waiting for a TaskTracker');

    await kill(({ name }) => name === 'Gateway');
    await shows(page.getByRole('alert'), 'Lost the cluster');
    await cluster.start();
    await shows(page.locator('.heading'), 'Succeeded');
    await shows(page.getByRole('banner'), 'Healthy');
    expect(await page.getByRole('alert').count()).toBe(0);
  });
});
