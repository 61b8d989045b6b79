import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installPythonPackage } from '../../bench/peers/python-package.ts';
import { SPARK_VERSION } from '../../bench/peers/spark/system.ts';
import { Command } from '../../bench/support/command.ts';
import { sharedCluster } from '../support/clusters.ts';
import { javaIsMissing, sharedJava } from '../support/java.ts';
import { scratchDirectory } from '../support/scratch.ts';
import { lacks } from '../support/stock-client.ts';

const PROGRAMS = join(import.meta.dirname, 'hdfs');
/** A library of R packages that holds rhdfs, which no registry has. */
const RHDFS_LIBRARY = process.env.HOWDAH_TEST_RHDFS_LIBRARY;
/** The first run downloads the client. */
const timeout = 900_000;

const cluster = sharedCluster({ only: 'storage', workers: 2 });
const url = () => cluster().env.HOWDAH_HDFS_URL;

test.skipIf(lacks('python3', 'java'))('PySpark (needs Python and Java)', { timeout }, async () => {
  const python = await installPythonPackage('pyspark', SPARK_VERSION);
  const env = { PYSPARK_PYTHON: python, SPARK_LOCAL_IP: '127.0.0.1', JAVA_TOOL_OPTIONS: '-XX:TieredStopAtLevel=1' };
  const { stdout } = await new Command(python, [join(PROGRAMS, 'spark_files.py'), url()], {
    env,
    cwd: scratchDirectory(),
  }).run();
  expect(JSON.parse(String(stdout))).toEqual({ sum: 49_995_000, lines: 3333, hosts: ['worker-1', 'worker-2'] });
});

test.skipIf(lacks('python3'))('hdfs-native (needs Python)', { timeout }, async () => {
  const python = await installPythonPackage('hdfs-native', '0.14.7');
  const { exitCode, stderr } = await new Command(python, [join(PROGRAMS, 'native.py'), url()]).attempt();
  expect(exitCode, stderr).toBe(0);
});

test.skipIf(lacks('go'))('colinmarc/hdfs (needs Go)', { timeout }, async () => {
  const cwd = scratchDirectory();
  cpSync(join(PROGRAMS, 'go'), cwd, { recursive: true });
  const go = (...args) => new Command('go', args, { cwd, env: { HADOOP_HOME: '', HADOOP_CONF_DIR: '' } }).run();
  await go('mod', 'init', 'client');
  await go('get', 'github.com/colinmarc/hdfs/v2@v2.4.0');
  const { stdout } = await go('run', '.', new URL(url()).host);

  const checksum = (await cluster().run(['fs', '-checksum', '/go/file'])).stdout.trim().slice(-32);
  expect(String(stdout)).toBe(`same bytes: true\nmissing: true\nexists: true\nchecksum: ${checksum}\n`);
});

test.skipIf(!RHDFS_LIBRARY || javaIsMissing)('rhdfs (needs HOWDAH_TEST_RHDFS_LIBRARY)', { timeout }, async () => {
  const script = join(PROGRAMS, 'rhdfs.R');
  const env = { ...(await sharedJava()), R_LIBS: RHDFS_LIBRARY };
  const { code, stderr } = await cluster().bash(`Rscript '${script}' '${script}'`, { env });
  expect(code, stderr).toBe(0);
});
