import { spawnSync } from 'node:child_process';
import { userInfo } from 'node:os';
import { describe, expect, test } from 'vitest';
import { Dfs } from '#client';
import { sharedCluster } from '../support/clusters.ts';
import { call, converse, greeting, replyTo } from '../support/hdfs-wire.ts';

const NOBODY = 65_534;
const OWNER = userInfo().username;

describe.skipIf(process.getuid() !== 0)('another account on the machine, over hdfs:// (needs root)', () => {
  const cluster = sharedCluster({ only: 'storage' });
  const port = () => Number(new URL(cluster().env.HOWDAH_HDFS_URL).port);
  const asOwner = (method, request) => Buffer.concat([greeting(OWNER), call(method, request)]);
  const send = (input, then) =>
    spawnSync('bash', ['-c', `exec 3<>/dev/tcp/127.0.0.1/${port()}; cat >&3; ${then}`], {
      uid: NOBODY,
      gid: NOBODY,
      cwd: '/',
      input,
    });

  test('is itself, whoever it says it is', async () => {
    await new Dfs(await cluster().connect()).writeFile('/private', 'secret', { mode: 0o600 });
    const request = asOwner('getBlockLocations', { path: '/private', offset: 0, length: 6 });
    expect(replyTo('getBlockLocations', send(request, 'dd bs=64k count=1 <&3').stdout)).toMatchObject({
      exceptionClass: 'org.apache.hadoop.security.AccessControlException',
      message: expect.stringContaining('user=nobody'),
    });
  });

  test('does not become root by closing at once', async () => {
    const mkdirs = (path) => asOwner('mkdirs', { path, permission: { mode: 0o755 } });
    const { pid } = (await cluster().daemons()).find(({ name }) => name === 'Gateway');
    // Frozen, the gateway is sure to find each socket closed by the time it looks.
    process.kill(pid, 'SIGSTOP');
    const codes = Array.from({ length: 10 }, () => send(mkdirs('/intruder'), '').status);
    process.kill(pid, 'SIGCONT');
    expect(codes).toEqual(Array(10).fill(0));
    expect(replyTo('mkdirs', await converse(port(), mkdirs('/owners')))).toEqual({ result: true });
    expect(await new Dfs(await cluster().connect()).stat('/intruder')).toBeUndefined();
  });
});
