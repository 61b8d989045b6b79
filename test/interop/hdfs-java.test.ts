import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Daemon } from '../../bench/support/daemon.ts';
import { ownCluster, sharedCluster } from '../support/clusters.ts';
import { lacks, sharedStockClient } from '../support/stock-client.ts';

describe.skipIf(lacks('javac', 'mvn'))("Apache's Java client (needs a JDK and Maven)", () => {
  const cluster = sharedCluster({ only: 'storage', workers: 3 });
  const stock = sharedStockClient(() => cluster().env.HOWDAH_HDFS_URL, {
    sources: [join(import.meta.dirname, 'hdfs', 'Stories.java')],
  });
  let stories: Daemon;
  beforeAll(() => {
    stories = new Daemon('The Java client', stock.java('Stories'));
  });
  afterAll(() => stories?.stop());

  // Each makes its own checks, and ends the program if one fails.
  test.each([
    'readsAFileThatIsBeingWritten',
    'appendsAtReplicationThree',
    'appendsInANewBlock',
    'recoversALeaseWithAllThatWasFlushed',
    'truncatesAndAppendsAgain',
    'takesAnyKindOfChecksum',
    'givesTheCrcOfAFileAndOfItsStart',
    'enforcesQuotas',
    'renamesInBothWays',
    'actsForTheUserWhomTheOwnerNames',
    'refusesAnUnknownCallAndGoesOn',
  ])('%s', (story) => stories.request([story]));

  test('sends all its bytes through a forwarded port', async () => {
    let gatewayPort;
    let forwardedBytes = 0;
    const forwarder = createServer({ allowHalfOpen: true }, (near) => {
      const far = connect({ host: '127.0.0.1', port: gatewayPort, allowHalfOpen: true });
      pipeline(near, far, near, () => undefined);
      for (const side of [near, far]) side.on('data', (chunk) => (forwardedBytes += chunk.length));
    });
    await once(forwarder.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void forwarder.close());
    const address = `127.0.0.1:${forwarder.address().port}`;
    const properties = { 'howdah.gateway.hdfs.advertised-address': address };
    gatewayPort = new URL((await ownCluster({ only: 'storage', properties })).env.HOWDAH_HDFS_URL).port;

    await stories.request(['writesAndReadsAt', `hdfs://${address}`]);
    expect(forwardedBytes).toBeGreaterThan(4 * 2 ** 20);
  });

  test('writes on when a DataNode dies', async () => {
    const { pid } = (await cluster().daemons()).find(({ name }) => name === 'DataNode');
    await stories.request(['writesOnWhenADataNodeDies', String(pid)]);
  });
});
