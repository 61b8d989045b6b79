import { randomBytes } from 'node:crypto';
import { join } from 'node:path/posix';
import pLimit from 'p-limit';
import { installedPath } from '#base';
import { submitModuleJob, type JobClient } from '#client';
import type { ExampleName } from '#web';

const inTurn = pLimit(1);

/** Submits one of the package's own examples, with its output in a new directory of the user's. Returns the job's id. */
export function runExample(jobs: JobClient, example: ExampleName, input: string): Promise<string> {
  const output = join(jobs.fileSystems.default.workingDirectory, `${example}-${randomBytes(3).toString('hex')}`);
  const module = installedPath(`examples/${example}.ts`);
  return inTurn(async () => {
    try {
      return (await submitModuleJob(jobs, { module, inputs: [input], output })).id;
    } finally {
      // The bundler's helper process would stay for as long as the gateway does.
      await (await import('esbuild')).stop();
    }
  });
}
