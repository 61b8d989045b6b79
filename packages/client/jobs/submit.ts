import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { HowdahError } from '#base';
import type { Properties, Settings } from '#config';
import type { proto } from '#rpc';
import { inputClasses } from './input-classes.ts';
import type { Job, StepDefinition } from './job-api.ts';
import { BUNDLE_NAME, bundleJob, loadJob } from './job-module.ts';
import type { JobService } from './job-service.ts';
import { isScript } from './native-classes.ts';
import { Shipper } from './shipping.ts';
import { isSplittableByDelimiter, isSplittableFormat } from './splittable.ts';

/**
 * What decides which interpreters and libraries a script finds. Nothing else is passed on, since it may be secret.
 * R_HOME must not be: an R that lives elsewhere warns of it on standard output, which is the job's data.
 */
const INHERITED_VARIABLES =
  /^(PATH|LANG|LC_\w+|TZ|LD_LIBRARY_PATH|VIRTUAL_ENV|CONDA_PREFIX|PYTHON(PATH|HOME|USERBASE)|PYENV_(ROOT|VERSION)|R_LIBS\w*|JAVA_HOME|PERL5LIB|GEM_(HOME|PATH))$/;

interface JobOptions {
  /** Files, directories or globs. */
  inputs: readonly string[];
  /** A directory that must not exist yet, unless `overwrite` is set. It appears whole, when the job has succeeded. */
  output: string;
  overwrite?: boolean | undefined;
  /** Settings, and parameters for the job's own code. */
  properties?: Properties | undefined;
  /** Local paths or URIs to put in each task's working directory, each optionally followed by `#name`. */
  files?: readonly string[] | undefined;
  /** The same for .zip, .jar, .tar, .tar.gz and .tgz files, which tasks see unpacked, as directories. */
  archives?: readonly string[] | undefined;
  /** Variables for the job's tasks. */
  environment?: Properties | undefined;
}

export interface ModuleJobOptions extends JobOptions {
  /** The path of a module whose default export is a job. */
  module: string;
}

export type StreamingJobOptions = JobOptions & proto.StreamingProgram;

export async function submitModuleJob(service: JobService, options: ModuleJobOptions): Promise<proto.JobStatus> {
  const bundle = await bundleJob(options.module);
  const settings = service.settings.with(options.properties ?? {});
  const steps = describeSteps(await evaluate(bundle), inputPatterns(service, options), settings);
  const shipper = new Shipper(service.fileSystems);
  await shipper.addContent(BUNDLE_NAME, bundle);
  return submit(service, shipper, options, { name: basename(options.module), steps, streaming: null });
}

export async function submitStreamingJob(service: JobService, options: StreamingJobOptions): Promise<proto.JobStatus> {
  const { mapper, combiner, reducer } = options;
  const settings = service.settings.with(options.properties ?? {});
  const reducers = settings.get('reducers');
  const patterns = inputPatterns(service, options);
  const inputs = [{ patterns, splittable: isSplittableByDelimiter(settings) }];
  const classes = isScript(mapper) ? {} : await inputClasses(service.fileSystems.default, patterns, settings);
  const withClasses = { ...options, properties: { ...options.properties, ...classes } };
  return submit(service, new Shipper(service.fileSystems), withClasses, {
    name: nameOfCommand(mapper),
    steps: [{ inputs, reducers: reducers < 0 ? 1 : reducers, totalOrder: false }],
    streaming: { mapper, combiner, reducer },
  });
}

/** One word, as Hadoop's default name is, since scripts split its job lists at blanks. The script says most. */
function nameOfCommand(command: readonly string[]): string {
  const script = command.findLast((word) => /^[\w./-]+\.[a-z]+$/i.test(word));
  return basename(script ?? command[0] ?? 'streaming');
}

function submit(
  service: JobService,
  shipper: Shipper,
  options: JobOptions,
  program: Pick<proto.JobSpec, 'name' | 'steps' | 'streaming'>,
): Promise<proto.JobStatus> {
  const settings = service.settings.with(options.properties ?? {});
  return shipper.ship(options.files ?? [], options.archives ?? [], async (shipment) =>
    service.submit({
      ...program,
      ...shipment,
      java: null,
      name: settings.get('jobName') || program.name,
      output: jobPath(service, options.output),
      overwrite: options.overwrite ?? false,
      properties: settings.toProperties(),
      environment: { ...inheritedVariables(), ...options.environment },
    }),
  );
}

export function inheritedVariables(): Properties {
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => INHERITED_VARIABLES.test(name)),
  ) as Properties;
}

/** What the JobTracker needs to know of a job's steps. It never runs their code. */
export function describeSteps({ steps }: Job, patterns: readonly string[], settings: Settings): proto.Step[] {
  const mappers = steps[0]!.inputs.length;
  if (mappers > 1 && patterns.length !== mappers) {
    const message = `The job has ${mappers} inputs, so it needs ${mappers} input paths in the same order, not ${patterns.length}.`;
    throw new HowdahError('INVALID_ARGUMENT', message);
  }
  return steps.map((step, index) => ({
    inputs: step.inputs.map(({ format }, input) => ({
      patterns: index > 0 ? [] : mappers > 1 ? [patterns[input]!] : [...patterns],
      splittable: isSplittableFormat(format),
    })),
    reducers: reducersOf(step, settings.get('reducers'), steps.length),
    totalOrder: step.order === 'total',
  }));
}

/** A step may depend on its own number, as one that finds a global maximum does, so that wins over the user's. */
function reducersOf(step: StepDefinition, requested: number, steps: number): number {
  if (step.reducers !== undefined) return step.reducers;
  const shuffles = (step.reduce ?? step.combine ?? step.order ?? step.partition) !== undefined;
  return shuffles || (steps === 1 && requested > 0) ? requested : 0;
}

/** Running the module here also reports a broken one before anything is submitted. */
async function evaluate(bundle: Buffer): Promise<Job> {
  const directory = await mkdtemp(join(tmpdir(), 'howdah-job-'));
  try {
    await writeFile(join(directory, BUNDLE_NAME), bundle);
    return loadJob(join(directory, BUNDLE_NAME));
  } finally {
    // A gateway submits for as long as it runs.
    delete createRequire(import.meta.url).cache[join(directory, BUNDLE_NAME)];
    await rm(directory, { recursive: true });
  }
}

function inputPatterns(service: JobService, { inputs }: JobOptions): string[] {
  if (inputs.length === 0) throw new HowdahError('INVALID_ARGUMENT', 'A job needs at least one input.');
  return inputs.map((input) => jobPath(service, input));
}

function jobPath({ fileSystems }: JobService, pathOrUri: string): string {
  const { fs, path } = fileSystems.locate(pathOrUri);
  if (fs === fileSystems.default) return path;
  const [what, remedy] =
    fs === fileSystems.local
      ? [`the local path ${path}`, 'Copy it in with `howdah fs -put`, or run the job with --local']
      : [fs.uri + path, 'Copy it in with `howdah distcp`'];
  throw new HowdahError('INVALID_ARGUMENT', `A job on the cluster cannot use ${what}. ${remedy}.`, {
    path,
  });
}
