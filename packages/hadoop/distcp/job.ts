// The job module. Its work needs the client, whose native parts no job's bundle can hold, so that is loaded from the
// Howdah that runs the task, where it lies beside the task's own program.
import { pathToFileURL } from 'node:url';
import { job, type Emit } from '#client';
import type * as task from './task.ts';

export default job({
  async map(sharePath, emit: Emit<string, undefined>, context) {
    const program = new URL('distcp-task.js', pathToFileURL(process.argv[1]!));
    const { copyShare } = (await import(program.href)) as typeof task;
    await copyShare(sharePath, {
      count: (name, amount) => context.count(name, amount),
      note: (outcome) => emit(JSON.stringify(outcome)),
    });
  },
  reducers: 0,
});
