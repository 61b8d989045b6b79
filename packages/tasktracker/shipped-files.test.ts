import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LocalFileSystem } from '#client';
import { scratchDirectory } from '../../test/support/scratch.ts';
import { ArchiveCache } from './archive-cache.ts';
import { localize } from './shipped-files.ts';

test("a shipped file is never written through an archive's links", async () => {
  const directory = scratchDirectory();
  const script = `mkdir private; ln -s ${directory}/private door; tar -c door`;
  const archive = {
    name: 'a',
    archiveFormat: 'tar',
    archiveKey: 'a',
    content: execFileSync('sh', ['-ec', script], { cwd: directory }),
  };
  const archives = new ArchiveCache(join(directory, 'archives'), Infinity);
  const ship = (id: string, files) =>
    localize(
      { id, user: 'ann', spec: { files }, filesDirectory: join(directory, id) },
      new LocalFileSystem(),
      archives,
    );
  await ship('first', [archive]);
  // By the time that these are through, the archive has been found in the cache.
  const padding = Array.from({ length: 50 }, (_, n) => ({ name: `file-${n}`, content: Buffer.from('') }));
  const intruder = { name: 'a/door/planted', content: Buffer.from('') };
  await expect(ship('second', [archive, ...padding, intruder])).rejects.toThrow('EEXIST');
  expect(readdirSync(join(directory, 'private'))).toEqual([]);
});
