import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { unusedHome } from '../support/clusters.ts';
import { scratchDirectory } from '../support/scratch.ts';

/** A home that is laid out, but has never been started. */
async function editableHome() {
  const home = unusedHome();
  await home.run(['env']);
  const pathOf = (name) => join(home.root, 'hadoop/etc/hadoop', `${name}-site.xml`);
  const edit = (name, properties) => {
    const lines = Object.entries(properties).map(
      ([key, value]) => `  <property>\n    <name>${key}</name>\n    <value>${String(value)}</value>\n  </property>\n`,
    );
    writeFileSync(pathOf(name), `<configuration>\n${lines.join('')}</configuration>\n`);
  };
  const start = (...args) => home.run(['start', '--ports', 'auto', '--only', 'storage', ...args]);
  return { ...home, pathOf, edit, start };
}

test("a guide's site files configure the cluster, and stay as they were written", async () => {
  const disk = scratchDirectory();
  const home = await editableHome();
  // Not 54310, as in many guides: any outgoing connection may be given that port.
  home.edit('core', { 'fs.default.name': 'hdfs://localhost:8020', base: disk });
  home.edit('hdfs', {
    'dfs.replication': 1,
    'dfs.name.dir': 'file://${base}/name',
    'dfs.datanode.data.dir': '${base}/data/, file:${base}/more',
  });
  home.edit('mapred', { 'mapreduce.framework.name': 'yarn' });
  const written = readFileSync(home.pathOf('hdfs'), 'utf8');

  expect((await home.run(['hdfs', 'namenode', '-format'])).code).toBe(0);
  expect((await home.start()).code).toBe(0);
  await home.run(['fs', '-put', '-', 'hdfs://localhost:8020/a'], { input: 'x' });
  expect((await home.run(['fs', '-stat', '%r', '/a'])).stdout).toBe('1\n');
  expect([readdirSync(join(disk, 'name')), readdirSync(join(disk, 'data'))]).toEqual([
    ['howdah-namenode'],
    ['howdah-datanode-1'],
  ]);
  expect(readFileSync(home.pathOf('hdfs'), 'utf8')).toBe(written);
});

test("a command's -D wins over start's, which lasts until it is forgotten and wins over the site files", async () => {
  const home = await editableHome();
  home.edit('hdfs', { 'dfs.replication': 1 });
  const replication = async (...args) =>
    (await home.run(['hdfs', 'getconf', ...args, '-confKey', 'dfs.replication'])).stdout;
  await home.start('-D', 'dfs.replication=2');
  expect((await home.start()).stdout).toMatch(/Set with -D.*dfs.replication/);
  expect([await replication(), await replication('-Ddfs.replication=4')]).toEqual(['2\n', '4\n']);
  await home.start('-Ddfs.replication=');
  expect(await replication()).toBe('1\n');
});

test('a broken file is reported with its line, and does not stand in the way of a stop', async () => {
  const home = await editableHome();
  await home.start();
  writeFileSync(home.pathOf('core'), '<configuration>\n<property>\n</configuration>');
  for (const { code, stderr } of [await home.start(), await home.run(['fs', '-ls', '/'])]) {
    expect([code, stderr]).toEqual([1, expect.stringContaining(`${home.pathOf('core')}, line 3:`)]);
  }
  expect((await home.run(['stop'])).stdout).toContain('Stopped: NameNode');
});

test('a changed storage directory is explained, and works once the data has been moved', async () => {
  const disk = scratchDirectory();
  const home = await editableHome();
  await home.start();
  await home.run(['fs', '-put', '-', '/a'], { input: 'kept' });
  await home.run(['stop']);

  home.edit('hdfs', { 'dfs.datanode.data.dir': join(disk, 'new') });
  expect((await home.start()).stderr).toMatch(
    /has its data in .*datanode-1, but the settings now give it .*, which is empty/,
  );
  const [from, to] = [join(home.root, 'data/datanode-1'), join(disk, 'new/howdah-datanode-1')];
  const { name } = readdirSync(from, { withFileTypes: true }).find((entry) => entry.isDirectory());
  mkdirSync(to, { recursive: true });
  renameSync(join(from, name), join(to, name));
  await home.start();
  expect((await home.run(['fs', '-cat', '/a'])).stdout).toBe('kept');

  await home.run(['stop']);
  home.edit('hdfs', { 'dfs.datanode.data.dir': join(disk, 'new'), 'dfs.name.dir': join(disk, 'name') });
  expect((await home.start()).stderr).toMatch(/The NameNode has its data in/);
  await home.run(['hdfs', 'namenode', '-format', '-force']);
  expect(readdirSync(join(disk, 'new'))).toEqual([]);
  expect((await home.start()).code).toBe(0);
});

test('a storage directory that cannot be made is explained', async () => {
  const home = await editableHome();
  home.edit('hdfs', { 'dfs.namenode.name.dir': join(home.pathOf('core'), 'below-a-file') });
  expect((await home.start()).stderr).toMatch(/Cannot keep data in .*below-a-file.*set dfs.namenode.name.dir/);
});

test("another cluster's address is never taken for ours", async () => {
  const home = await editableHome();
  await home.start();
  expect((await home.run(['fs', '-mkdir', 'hdfs://localhost:1/a'])).stderr).toContain('Wrong FS');
  expect((await home.run(['fs', '-fs', 'hdfs://localhost:1', '-mkdir', '/a'])).stderr).toContain('but this cluster is');
  expect((await home.run(['fs', '-test', '-e', '/a'])).code).toBe(1);
  home.edit('core', { 'fs.defaultFS': 'hdfs://production.invalid:9000' });
  expect((await home.run(['fs', '-ls', '/'])).stderr).toContain('not a cluster on this machine');
  expect((await home.start()).stderr).toContain('not a cluster on this machine');
});
