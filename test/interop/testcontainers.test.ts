import { getContainerRuntimeClient } from 'testcontainers';
import { expect, onTestFinished, test } from 'vitest';
import { startContainerCluster } from '../../packages/cluster/testing.ts';
import { directoryWith, eventually, prose, sortedLines, wordCounts } from '../support/jobs.ts';

const TEXT = prose(3000);
const MAPPER = `#!/usr/bin/env python3
import sys, time
time.sleep(3)
for line in sys.stdin:
    for word in line.split():
        print(f"LongValueSum:{word}\\t1")
`;

test('under docker compose, a job outlives a killed worker', { timeout: 1_200_000 }, async ({ skip }) => {
  await getContainerRuntimeClient().catch(() => {
    const reason = 'No container engine answers, so the testcontainers suite did not run.';
    console.warn(reason);
    skip(reason);
  });
  const cluster = await startContainerCluster();
  onTestFinished(() => cluster.stop(), 120_000);
  await cluster.copyIn(directoryWith({ 'mapper.py': MAPPER }), '/tmp/jobs');
  expect(await cluster.run(['fs', '-put', '-', '/tmp/text'], { input: TEXT })).toMatchObject({ code: 0 });

  const job = cluster.bash(`mapred streaming -D mapreduce.job.maps=6 \\
    -input /tmp/text -output /tmp/counts -file /tmp/jobs/mapper.py -mapper mapper.py -reducer aggregate -numReduceTasks 1`);
  await eventually(async () => {
    const { stdout } = await cluster.run(['metrics', 'tasktracker']);
    expect(stdout.match(/^howdah_tasktracker_busy_slots.* [1-9]/gm)).toHaveLength(3);
  });
  await cluster.killWorker(1);
  const { code, stderr } = await job;
  expect(code, stderr).toBe(0);

  const url = `${cluster.webUrl}/webhdfs/v1/tmp/counts/part-00000?op=OPEN`;
  expect((await fetch(url)).status).toBe(401);
  const counts = await fetch(url, { headers: { Authorization: `Bearer ${cluster.token}` } });
  expect(sortedLines(await counts.text())).toEqual(wordCounts(TEXT));
});
