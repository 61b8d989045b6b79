import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { MIB } from '#base';
import { Dfs } from '#client';
import { startHadoop, type HadoopCluster } from '../../bench/peers/hadoop/index.ts';
import { sharedCluster } from '../support/clusters.ts';
import { javaIsMissing } from '../support/java.ts';
import { scratchDirectory } from '../support/scratch.ts';
import { webHdfs } from '../support/webhdfs.ts';
import { STORY } from './webhdfs/story.ts';

const SETTINGS = { 'dfs.replication': '1', 'fs.trash.interval': '60' };
const OWN_TO_EACH = ['fileId', 'hosts', 'names', 'topologyPaths', 'message'];

/** Without the times that the clock gave, and with attributes in one order. */
function comparable(name, value, holder) {
  if (name === 'XAttrNames') return JSON.parse(value).sort();
  if (name === 'XAttrs') return value.toSorted((a, b) => a.name.localeCompare(b.name));
  if (name === 'accessTime' && holder.type === 'DIRECTORY') return undefined;
  return OWN_TO_EACH.includes(name) || (name.endsWith('Time') && value > 1e9) ? undefined : value;
}

async function play(server) {
  const answers = [];
  for (const line of STORY) {
    const [call, body] = line.replaceAll('@', '/story').split(' < ');
    const { status, json, text } = await webHdfs(server, `${call}&user.name=${userInfo().username}`, { body });
    const parse = () =>
      JSON.parse(text, function (name, value) {
        return comparable(name, value, this);
      });
    answers.push({ call, status, answer: json ? parse() : text });
  }
  return answers;
}

describe.skipIf(javaIsMissing)('WebHDFS beside real Hadoop (needs a JDK and Maven)', () => {
  const cluster = sharedCluster({ properties: SETTINGS });
  let hadoop: HadoopCluster;
  beforeAll(async () => {
    hadoop = await startHadoop({ settings: { ...SETTINGS, 'dfs.namenode.fs-limits.min-block-size': 1024 } });
  }, 600_000);
  afterAll(() => hadoop?.stop());
  const ours = () => cluster().env.HOWDAH_WEB_URL.replace('http', 'webhdfs');
  const theirs = () => hadoop.webUrl.replace('http', 'webhdfs');
  const howdah = async (...words) => {
    const { code, stdout, stderr } = await cluster().run(words);
    expect(code, stderr).toBe(0);
    return stdout + stderr;
  };

  test('the gateway answers as Hadoop does', async () => {
    expect(await play(cluster().env.HOWDAH_WEB_URL)).toEqual(await play(hadoop.webUrl));
  });

  test("Hadoop's shell puts and gets a file with an odd name", async () => {
    const [directory, content, name] = [scratchDirectory(), randomBytes(3 * MIB), 'é+;=&ü'];
    const env = { LC_ALL: 'C.UTF-8' };
    writeFileSync(join(directory, 'in'), content);
    await hadoop.fs(['-put', join(directory, 'in'), `${ours()}/${name}`], { env }).run();
    await hadoop.fs(['-get', `${ours()}/${name}`, join(directory, 'out')], { env }).run();
    expect(await new Dfs(await cluster().connect()).stat(`/${name}`)).toMatchObject({ length: content.length });
    expect(readFileSync(join(directory, 'out')).equals(content)).toBe(true);
  });

  test('distcp moves a tree to Hadoop and back, and then only what has changed', async () => {
    const dfs = new Dfs(await cluster().connect());
    const content = randomBytes(5 * MIB + 1);
    await dfs.writeFile('/tree/d/a b+é', content, { parents: true, blockSize: 2 * MIB, mode: 0o640 });
    await dfs.writeFile('/tree/empty', '');
    await dfs.writeFile('/tree/note', 'old');
    await dfs.setOwner('/tree/d', { owner: 'ann', group: 'staff' });
    await dfs.setXattr('/tree/note', 'user.a', Buffer.from('b'));
    const picture = async (root) => {
      const commands = [
        ['-ls', '-R', root],
        ['-checksum', `${root}/{d/*,note}`],
        ['-getfattr', '-d', `${root}/note`],
      ];
      return (await Promise.all(commands.map((words) => howdah('fs', ...words)))).join('').replaceAll(root, '');
    };

    await howdah('distcp', '-prbugpxt', '/tree', `${theirs()}/tree`);
    await howdah('distcp', '-prbugpxt', `${theirs()}/tree`, '/back');
    expect(await picture(`${theirs()}/tree`)).toBe(await picture('/tree'));
    expect(await picture('/back')).toBe(await picture('/tree'));
    expect((await dfs.readFile('/back/d/a b+é')).equals(content)).toBe(true);

    await dfs.writeFile('/back/note', 'new', { overwrite: true });
    await dfs.remove('/back/empty');
    expect(await howdah('distcp', '-update', '-delete', '/back', `${theirs()}/tree`)).toMatch(
      /Files Copied=1.*Files Skipped=1.*Paths Deleted=1/s,
    );
    expect(await howdah('fs', '-cat', `${theirs()}/tree/note`)).toBe('new');
    await howdah('fs', '-test', '-e', `${theirs()}/user/${userInfo().username}/.Trash/Current/tree/empty`);
  });

  test('distcp verifies a file that Hadoop stores with another kind of checksum', async () => {
    const file = join(scratchDirectory(), 'f');
    writeFileSync(file, randomBytes(MIB));
    await hadoop.fs(['-Ddfs.checksum.type=CRC32', '-put', file, '/crc32']).run();
    expect(await howdah('distcp', `${theirs()}/crc32`, '/crc32')).toContain('Files Copied=1');
  });
});
