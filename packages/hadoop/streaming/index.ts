import { HowdahError } from '#base';
import { followJob, printable, submitStreamingJob, type JobService } from '#client';
import { openJobService } from '#cluster';
import { SETTINGS, type Properties } from '#config';
import { parseStreamingArguments, USAGE, type StreamingCommand } from './arguments.ts';
import { asForeignJob } from './foreign-classes.ts';
import { JobLog, log } from './job-log.ts';
import { refuseUnsupported } from './unsupported.ts';

const EXIT_FAILED = 1;
/** Hadoop's code for a job that could not be submitted, such as one whose output exists. */
const EXIT_NOT_LAUNCHED = 5;
const MISSING_SHIPMENT = /^File .* does not exist/;

/** Runs a Streaming command line, and returns its exit code. */
export async function runStreaming(args: readonly string[]): Promise<number> {
  const tool = args[0]?.toLowerCase();
  if (tool === 'dumptb' || tool === 'loadtb')
    return (await import('./typed-bytes-tools.ts')).runTypedBytesTool(tool, args.slice(1));
  const words = tool === 'streamjob' ? args.slice(1) : args;
  const foreign = asForeignJob(words);
  const codeInJava = foreign && (await (await import('../java/index.ts')).runApacheStreaming(foreign));
  if (codeInJava !== undefined) return codeInJava;
  const code = await parseAndRun(words);
  if (code !== 0) process.stderr.write('Streaming Command Failed!\n');
  return code;
}

async function parseAndRun(args: readonly string[]): Promise<number> {
  let command: StreamingCommand | undefined;
  try {
    command = parseStreamingArguments(args);
  } catch (error) {
    if (!(error instanceof HowdahError)) throw error;
    process.stderr.write(`${error.message}\nTry -help for more information\n`);
    return EXIT_FAILED;
  }
  if (!command) {
    process.stdout.write(`${USAGE}\n`);
    return 0;
  }
  try {
    return await run(command);
  } catch (error) {
    if (!(error instanceof HowdahError)) throw error;
    log('ERROR', 'streaming.StreamJob', `Error Launching job : ${error.message}`);
    // Hadoop looks for shipped files while it reads the command line.
    return error.code === 'INVALID_ARGUMENT' || MISSING_SHIPMENT.test(error.message) ? EXIT_FAILED : EXIT_NOT_LAUNCHED;
  }
}

async function run({ job, local, background, verbose, libjars }: StreamingCommand): Promise<number> {
  if (local && background) throw new HowdahError('INVALID_ARGUMENT', 'A local job cannot run in the background.');
  if (libjars.length > 0) log('WARN', 'streaming.StreamJob', '-libjars has no effect, since no Java class is loaded.');
  if (verbose)
    for (const entry of Object.entries(job.properties)) process.stdout.write(`STREAM: ${printable(entry.join('='))}\n`);
  const service = await openJobService({ local, properties: job.properties });
  try {
    refuseUnsupported(service.settings, [job.mapper, job.combiner, job.reducer]);
    const submitted = await submitStreamingJob(service, { ...job, properties: pathProperties(service, job) });
    const jobLog = new JobLog();
    jobLog.submitted(submitted, local);
    if (background) {
      log('INFO', 'streaming.StreamJob', 'Job is running in background.');
    } else {
      const final = await followJob(service, submitted.id, (status) => jobLog.update(status));
      jobLog.ended(final);
      if (final.state !== 'SUCCEEDED') {
        log('ERROR', 'streaming.StreamJob', 'Job not successful!');
        return EXIT_FAILED;
      }
    }
    log('INFO', 'streaming.StreamJob', `Output directory: ${job.output}`);
    return 0;
  } finally {
    await service.close();
  }
}

/** The user's own properties are the service's already, with their `${}` expanded. */
function pathProperties({ fileSystems }: JobService, { inputs, output }: StreamingCommand['job']): Properties {
  const uriOf = (typed: string): string => {
    const { fs, path } = fileSystems.locate(typed);
    return fs.uri + path;
  };
  return { [SETTINGS.inputPaths.name]: inputs.map(uriOf).join(','), [SETTINGS.outputPath.name]: uriOf(output) };
}
