import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDirectory } from '../../test/support/scratch.ts';
import { removeTree } from './remove-tree.ts';

test.each([
  { story: 'nothing', script: 'true' },
  { story: 'a link in place of its directory', script: 'ln -s kept left' },
  { story: 'links to what is not its own', script: 'mkdir left; ln -s ../kept left/a; ln kept/file left/b' },
  { story: 'closed directories', script: 'mkdir -p left/a/b; touch left/a/b/c; chmod 0 left/a/b left/a left' },
  { story: 'names that are not UTF-8', script: "mkdir -p left/$'\\xff'; touch left/$'\\xff/\\xfe'" },
  {
    story: 'a tree deeper than a path can be long',
    script: 'mkdir left; cd left; name=$(printf %0200d 0); for _ in {1..50}; do mkdir $name; cd $name; done',
  },
])('when a task leaves $story, that goes and nothing else', async ({ script }) => {
  const directory = scratchDirectory();
  execFileSync('bash', ['-ec', `mkdir kept; touch kept/file; ${script}`], { cwd: directory });
  await removeTree(join(directory, 'left'));
  expect(readdirSync(directory, { recursive: true })).toEqual(['kept', 'kept/file']);
});
