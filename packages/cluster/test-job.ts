import { mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkJob, describeSteps, LocalFileSystem, planStep, type Job } from '#client';
import { Settings, type Properties } from '#config';
import { ModuleProgram } from '#engine';
import type { proto } from '#rpc';
import { InlineJob } from './inline-job.ts';

export interface JobResult {
  /** The lines of all part files, in order. */
  lines: string[];
  /** The content of every output file but `_SUCCESS`, by its path in the output. */
  files: Record<string, string>;
  /** By name, whatever their group. */
  counters: Record<string, number>;
}

/** Runs a job on the real engine inside this process, with no cluster. Each of `inputs` is the content of one file. */
export async function testJob(
  job: Pick<Job, 'steps'>,
  inputs: readonly (string | Uint8Array)[],
  properties: Properties = {},
): Promise<JobResult> {
  const directory = await mkdtemp(join(tmpdir(), 'howdah-test-job-'));
  try {
    const paths = inputs.map((_, index) => join(directory, `input-${index}`));
    await Promise.all(paths.map((path, index) => writeFile(path, inputs[index]!)));
    const checked = checkJob(job);
    const settings = new Settings(properties);
    const spec: proto.JobSpec = {
      name: 'test',
      steps: describeSteps(checked, paths, settings),
      output: join(directory, 'output'),
      overwrite: false,
      properties: settings.toProperties(),
      environment: {},
      files: [],
      uploadDirectory: '',
      streaming: null,
      java: null,
    };
    const input = new LocalFileSystem();
    const program = new ModuleProgram(() => checked);
    const inline = new InlineJob({
      jobId: 'job_test_0001',
      spec,
      program,
      input,
      firstPlan: await planStep(input, spec, 0),
      scratchDirectory: directory,
    });
    await inline.run();

    const files = await readOutput(spec.output);
    const parts = Object.entries(files).filter(([path]) => !path.startsWith('_'));
    return {
      lines: parts.flatMap(([, content]) => content.split('\n').slice(0, -1)),
      files,
      counters: Object.fromEntries(inline.reporter.progress().counters.map(({ name, value }) => [name, value])),
    };
  } finally {
    await rm(directory, { recursive: true });
  }
}

async function readOutput(output: string): Promise<Record<string, string>> {
  const files: Record<string, string> = {};
  for (const name of (await readdir(output, { recursive: true })).sort()) {
    const path = join(output, name);
    if (name !== '_SUCCESS' && (await stat(path)).isFile()) files[name] = await readFile(path, 'utf8');
  }
  return files;
}
