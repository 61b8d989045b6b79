import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sharedCluster } from '../support/clusters.ts';
import { pythonClient } from '../support/python-clients.ts';

const client = pythonClient('webhdfs');

describe.skipIf(client.missing)("Python's WebHDFS clients (needs .ci/install-peers)", () => {
  const cluster = sharedCluster({ only: 'storage' });

  test.each(['Hdfs', 'Fsspec'])('%s', async (suite) => {
    const cwd = join(import.meta.dirname, 'webhdfs');
    const { code, stderr } = await cluster().bash(`${client.activate} && python clients.py ${suite}`, { cwd });
    expect(stderr).toMatch(/Ran 3 tests.*OK\n$/s);
    expect(code).toBe(0);
  });
});
