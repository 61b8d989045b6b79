import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasCode, HowdahError } from '#base';
import { jobIdOf, type JobClient } from '#client';
import { required, type proto } from '#rpc';

/** Runs an attempt's task again in this process. Nothing in the cluster is changed. */
export async function replayAttempt(
  jobs: JobClient,
  attemptId: string,
  say: (line: string) => void,
): Promise<{ directory: string; failure: string | undefined }> {
  const [{ InlineJob }, { programOf }, { ArchiveCache, localize, makeWorkDirectory }] = await Promise.all([
    import('./inline-job.ts'),
    import('#engine'),
    import('#tasktracker'),
  ]);
  const jobId = jobIdOf(attemptId);
  const goal = await findAttempt(jobs, attemptId);
  const stored = await jobs.input(jobId);
  if (stored.spec?.java)
    throw new HowdahError(
      'UNSUPPORTED',
      'A Java task cannot be replayed. To debug its job in one JVM, run it with -D mapreduce.framework.name=local.',
    );
  const directory = await mkdtemp(join(tmpdir(), 'howdah-replay-'));
  const spec = { ...required(stored.spec, 'spec'), output: join(directory, 'output'), uploadDirectory: '' };
  const input = jobs.fileSystems.default;
  const filesDirectory = join(directory, 'files');
  const archives = new ArchiveCache(join(directory, 'archives'), Infinity);
  await localize({ id: jobId, user: '', spec, filesDirectory }, input, archives).catch((cause: unknown) => {
    if (!hasCode(cause, 'NOT_FOUND')) throw cause;
    throw new HowdahError(
      'NOT_FOUND',
      `A file that ${jobId} shipped is gone: large ones are not kept after a job. ${cause.message}`,
    );
  });
  await makeWorkDirectory(spec, filesDirectory, join(directory, 'work'));
  process.chdir(join(directory, 'work'));
  Object.assign(process.env, spec.environment);

  if (goal.step > 0 || goal.kind === 'REDUCE')
    say("The task's input is not kept, so the tasks that made it run again first.");
  const program = programOf({ ...spec, filesDirectory });
  const firstPlan = required(stored.firstPlan, 'plan');
  try {
    await new InlineJob({ jobId, spec, program, input, firstPlan, scratchDirectory: join(directory, 'scratch') }).run(
      goal,
    );
    return { directory, failure: undefined };
  } catch (error) {
    if (!hasCode(error, 'JOB_FAILED')) throw error;
    return { directory, failure: error.message };
  }
}

async function findAttempt(jobs: JobClient, attemptId: string): Promise<proto.AttemptSummary> {
  for await (const attempt of jobs.attempts(jobIdOf(attemptId))) if (attempt.attemptId === attemptId) return attempt;
  throw new HowdahError(
    'NOT_FOUND',
    `There is no attempt ${attemptId}. \`job logs ${jobIdOf(attemptId)}\` lists that job's.`,
  );
}
