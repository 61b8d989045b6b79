import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { StockClient } from '../../bench/stock-client.ts';
import { Command } from '../../bench/support/command.ts';

/** Tests are short, so the JVM's quick start counts for more than its top speed. */
export const QUICK_JVM = ['-XX:TieredStopAtLevel=1'];

export const lacks = (...programs: string[]) => programs.some((name) => spawnSync('which', [name]).status !== 0);

/** Apache's Java client, for all the tests of a file or `describe` block, with some programs of our own compiled. */
export function sharedStockClient(url: () => string, { sources = [], jars = async () => [], settings = {} } = {}) {
  let client: StockClient;
  let directory: string;
  let classPath: string[];
  beforeAll(async () => {
    directory = mkdtempSync(join(tmpdir(), 'howdah-stock-'));
    client = await StockClient.of(url(), directory, settings);
    classPath = [directory, ...(await jars())];
    if (sources.length === 0) return;
    const all = [client.installation.classPath, ...classPath].join(delimiter);
    await new Command('javac', ['-proc:none', '-cp', all, '-d', directory, ...sources]).run();
  }, 600_000);
  afterAll(() => rmSync(directory, { recursive: true, force: true }));
  return {
    client: () => client,
    java: (mainClass: string, ...args: string[]) => client.java(mainClass, args, { classPath, jvmOptions: QUICK_JVM }),
  };
}
