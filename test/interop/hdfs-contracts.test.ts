import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { HADOOP_VERSION, startHadoop } from '../../bench/peers/hadoop/index.ts';
import { fetchJars } from '../../bench/peers/hadoop/install.ts';
import { cachedDirectory } from '../../bench/support/cache.ts';
import { startTestCluster } from '../../packages/cluster/testing.ts';
import { lacks, sharedStockClient } from '../support/stock-client.ts';

const SOURCES = join(import.meta.dirname, 'hdfs');
/** `ON_HDFS=1` runs the same on real HDFS, which shows that it passes no test that Howdah fails or skips. */
const ON_HDFS = Boolean(process.env.ON_HDFS);

/** Java's WebHDFS client lacks these abilities, whatever it talks to. */
const BEYOND_WEBHDFS = [
  'Create.testSyncable',
  'LeaseRecovery.testLeaseRecovery',
  'LeaseRecovery.testLeaseRecoveryFileNotExist',
  'LeaseRecovery.testLeaseRecoveryFileOnDirectory',
  'MultipartUploader.testConcurrentUploads',
  'MultipartUploader.testMultipartUpload',
  'MultipartUploader.testMultipartUploadEmptyPart',
  'MultipartUploader.testMultipartUploadReverseOrder',
  'MultipartUploader.testMultipartUploadReverseOrderNonContiguousPartNumbers',
  'MultipartUploader.testSingleUpload',
  'MultipartUploader.testUploadEmptyBlock',
  'SafeMode.testSafeMode',
  'Seek.testNegativeSeek',
  'Seek.testSeekPastEndOfFileThenReseekAndRead',
  'Seek.testSeekReadClosedFile',
];

async function testJars() {
  const fetch = (directory) => fetchJars(directory, join(SOURCES, 'pom.xml'));
  return [join(await cachedDirectory(join('peers', `hadoop-contracts-${HADOOP_VERSION}`), fetch), '*')];
}

async function startFileSystem() {
  if (ON_HDFS) return startHadoop({ settings: { 'dfs.namenode.fs-limits.min-block-size': 0 } });
  const cluster = await startTestCluster({ only: 'storage' });
  return { hdfsUrl: cluster.env.HOWDAH_HDFS_URL, webUrl: cluster.env.HOWDAH_WEB_URL, stop: () => cluster.stop() };
}

// The suites empty the root and enter safe mode, so each protocol has a cluster of its own.
describe.skipIf(lacks('javac', 'mvn')).concurrent.each([
  { protocol: 'hdfs', passed: 320, failed: [], skipped: 3 },
  { protocol: 'webhdfs', passed: 249, failed: BEYOND_WEBHDFS, skipped: 59 },
])("Hadoop's contract tests over $protocol:// (need a JDK and Maven)", ({ protocol, ...expected }) => {
  let system;
  beforeAll(async () => {
    system = await startFileSystem();
  });
  afterAll(() => system?.stop());
  const url = () => (protocol === 'hdfs' ? system.hdfsUrl : system.webUrl.replace('http', protocol));
  const stock = sharedStockClient(url, {
    sources: [join(SOURCES, 'Contracts.java')],
    jars: testJars,
    settings: { 'dfs.replication': 1 },
  });

  test('pass wherever they pass on HDFS', { timeout: 900_000 }, async () => {
    const { stdout } = await stock.java('Contracts', url()).run();
    const results = String(stdout)
      .split('\n')
      .map((line) => line.split('\t'));
    const withOutcome = (wanted) => results.filter(([outcome]) => outcome === wanted);
    const failed = withOutcome('failed');
    expect(
      {
        passed: withOutcome('passed').length,
        failed: failed.map(([, name]) => name).sort(),
        skipped: withOutcome('skipped').length,
      },
      failed.join('\n'),
    ).toMatchObject(
      ON_HDFS ? { failed: expect.arrayContaining(expected.failed), skipped: expected.skipped } : expected,
    );
  });
});
