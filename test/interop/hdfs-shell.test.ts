import { describe, expect, test } from 'vitest';
import { savedAnswers } from '../differential/answers.ts';
import { withTools } from '../differential/hadoop.ts';
import { SHELL_STORIES } from '../differential/shell-commands.ts';
import { sharedCluster } from '../support/clusters.ts';
import { lacks, sharedStockClient } from '../support/stock-client.ts';

/** The steps in which the gateway's answer is not HDFS's. docs/hdfs.md has the reasons. */
const DIFFERENT = [
  // Only in wording.
  'fs -appendToFile in/a.txt $D/c',
  'fs -setfattr -x user.a $D/a.txt && fs -setfattr -x user.a $D/a.txt',
  // There is nothing left to wait for.
  'fs -truncate -w 3 $D/b.txt && fs -cat $D/b.txt',
  'fs -truncate 1 $D/set',
  // Howdah has neither.
  'fs -setfacl -m user:bob:rw- $D/a.txt',
  'fs -createSnapshot $D',
];

describe.skipIf(lacks('javac', 'mvn'))("Hadoop's own shell (needs a JDK and Maven)", () => {
  const cluster = sharedCluster({ only: 'storage', properties: { 'fs.trash.interval': '0' } });
  const stock = sharedStockClient(() => cluster().env.HOWDAH_HDFS_URL, { settings: { 'dfs.replication': 1 } });

  test('gives the answers that it gives on HDFS', { timeout: 600_000 }, () =>
    withTools(stock.client(), async (system) => {
      for (const story of SHELL_STORIES) {
        const [ours, hadoops] = [await story.play(system), savedAnswers(story)];
        for (const [index, { title }] of story.steps.entries()) {
          if (DIFFERENT.includes(title)) expect.soft(ours[index], title).not.toBe(hadoops[index]);
          else expect.soft(ours[index], title).toBe(hadoops[index]);
        }
      }
    }),
  );
});
