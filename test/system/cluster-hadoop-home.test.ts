import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runProgram } from '../../packages/cluster/testing.ts';
import { ownCluster, unusedHome } from '../support/clusters.ts';
import { scratchDirectory } from '../support/scratch.ts';

const AWKWARD = `it's a "$home" \`ñ\` \\ *`;

test('the shims work through links, with no environment, from an awkward path', async () => {
  const home = unusedHome(AWKWARD);
  const links = scratchDirectory();
  writeFileSync(join(links, 'jps'), "Java's");
  expect(await home.run(['link', links])).toMatchObject({ code: 1, stderr: expect.stringMatching(/name: jps\.\n$/) });
  const bare = async (name, ...args) => (await runProgram('env', ['-i', join(links, name), ...args])).stdout;
  const names = async () => (await home.daemons()).map(({ name }) => name);

  await bare('start-dfs.sh', '--ports', 'auto');
  expect(await names()).toEqual(['NameNode', 'SecondaryNameNode', 'DataNode', 'Gateway']);
  await bare('hdfs', 'dfs', '-mkdir', '/a b');
  expect(await bare('hadoop', 'dfs', '-ls', '-C', '/a*', '/tmp/../')).toContain('/a b\n');
  await bare('start-yarn.sh');
  expect(await names()).toHaveLength(6);
  await bare('stop-yarn.sh');
  expect(await names()).toHaveLength(4);
  await bare('stop-all.sh');
  expect(await names()).toEqual([]);
});

test('env can be evaluated before the first start, and again', async () => {
  const home = unusedHome(AWKWARD);
  const script = `
    eval "$("$0" "$1" env)"; first=$PATH; eval "$(howdah env)"; [ "$PATH" = "$first" ] && echo same
    "$HADOOP_CMD" version | head -n 1
    ls "$HADOOP_CONF_DIR/core-site.xml" "$HADOOP_STREAMING" "$HADOOP_HOME/sbin/start-all.sh" | wc -l
    echo "$HOWDAH_HDFS_URL $HOWDAH_WEB_URL"; hdfs getconf -confKey dfs.block.size; hdfs getconf -confKey none; echo $?`;
  expect((await runProgram('sh', ['-c', script, process.execPath, home.script], { env: home.env })).stdout).toBe(
    'same\nHadoop 3.5.0\n3\nhdfs://localhost:9000 http://localhost:9870\n128m\n255\n',
  );
});

test('a Java jar needs the set-up, and the message gives the command', async () => {
  expect(await unusedHome().run(['hadoop', 'jar', 'wordcount.jar', 'WordCount'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^howdah: Java is not set up.* java setup\n$/),
  });
});

test('a format erases only a stopped cluster, and only when forced', async () => {
  const cluster = await ownCluster({ only: 'storage' });
  const { stdout } = await cluster.bash(`
    check() { start-dfs.sh >/dev/null; hdfs dfs -cat /tmp/a || echo erased; stop-dfs.sh >/dev/null; }
    echo kept | hdfs dfs -put - /tmp/a
    hdfs namenode -format -force; echo "running: $?"; stop-all.sh >/dev/null
    yes | hdfs namenode -format; echo "unforced: $?"; check
    hadoop namenode -format -force; echo "forced: $?"; check`);
  expect(stdout).toBe('running: 1\nunforced: 1\nkept\nforced: 0\nerased\n');
});

test("inside a task, commands use the attempt's connection and never the owner's", async () => {
  const cluster = await ownCluster({ only: 'storage' });
  const { addresses, caller } = await cluster.connect();
  const file = join(scratchDirectory(), 'connection.json');
  const env = { HOWDAH_TASK_CONNECTION: file };
  expect((await cluster.bash('hadoop fs -ls /', { env })).stderr).toContain('this task has probably ended');

  const properties = { 'dfs.replication': '2' };
  writeFileSync(file, JSON.stringify({ addresses, caller: { ...caller, actAs: 'ann' }, user: 'ann', properties }));
  const { stdout } = await cluster.bash('hadoop fs -touchz /tmp/a; hadoop fs -stat "%u %r" /tmp/a', { env });
  expect(stdout).toBe('ann 2\n');
});
