import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDirectory } from '../../test/support/scratch.ts';
import { openTaskFile } from './task-files.ts';

const uid = process.getuid!();

test("only a plain file of the task's account is opened", async () => {
  const directory = scratchDirectory();
  execFileSync('sh', ['-ec', 'echo text >file; ln -s file link; mkfifo fifo'], { cwd: directory });
  const file = await openTaskFile(join(directory, 'file'), uid);
  expect(await file.readFile('utf8').finally(() => file.close())).toBe('text\n');
  for (const [name, owner] of Object.entries({ file: uid + 1, link: uid, fifo: uid, '.': uid, absent: uid })) {
    await expect(openTaskFile(join(directory, name), owner), name).rejects.toThrow('not a file that the task wrote');
  }
});
