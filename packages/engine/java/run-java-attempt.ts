import { MIB } from '#base';
import { JAVA_FILES, type TaskConnection } from '#client';
import { SETTINGS, Settings, type Properties } from '#config';
import type { AttemptResult } from '../attempt.ts';
import { ProgramError } from '../failure.ts';
import type { Reporter } from '../reporter.ts';
import { JavaRunner, type JavaRequest } from './java-runner.ts';
import { describeMapOutput, verifySegments } from './map-output.ts';

const MAX_MESSAGE_CHARACTERS = 1000;
const MAX_TRACE_LINES = 60;
/** Hadoop's default, which a map allocates and clears however little it reads. */
const SORT_BUFFER_MIB = 100;

/** These say nothing against the job, so the same one twice must not end it. */
const MACHINE_FAULT =
  /java\.net\.(Connect|Socket)\w*Exception|BlockMissingException|SafeModeException|End of File Exception between|All datanodes|No space left on device/;

const TASK_PROPERTIES: Properties = {
  'mapreduce.job.reduce.shuffle.consumer.plugin.class': 'org.apache.hadoop.mapred.FetchedSegments',
  'mapreduce.job.process-tree.class': 'howdah.OwnUsage',
  'mapreduce.task.progress-report.interval': '500',
};

let runner: JavaRunner | undefined;

/** Has this process's JVM run one attempt. `awaitGrant` resolves once the attempt may commit. */
export async function runJavaAttempt(
  request: JavaRequest,
  connection: TaskConnection,
  reporter: Reporter,
  awaitGrant: (repeatable: boolean) => Promise<void>,
): Promise<AttemptResult> {
  const { assignment, runs, scratchDirectory } = request;
  const { jobId, attemptId, kind, index, reducers, ending } = assignment;
  const [split] = assignment.splits;
  reporter.inputBytes = split ? split.end - split.start : runs.reduce((sum, run) => sum + run.length, 0);
  runner = await JavaRunner.for(request, connection, runner);
  verifySegments(runs);
  const { jvm } = runner;
  jvm.send({
    jobId,
    attemptId,
    kind,
    index,
    ...ending,
    user: connection.user,
    classPath: runner.reloadedClassPath,
    properties: { ...propertiesOf(request, reporter.inputBytes), ...runner.properties },
    secretsFile: JAVA_FILES.secrets,
    splitFile: JAVA_FILES.splits,
    splitOffset: split?.start,
    segments: runs,
  });

  for (;;) {
    const message = await jvm.receive();
    switch (message.type) {
      case 'progress':
        reporter.mirror({
          ...message,
          counters: message.counters.map((each) => ({ ...each, value: Number(each.long) })),
        });
        break;
      case 'commit':
        await awaitGrant(message.repeatable);
        jvm.send({});
        break;
      case 'failed':
        throw errorOf(message.trace);
      case 'done':
        if (!message.reusable) runner.retire();
        return kind === 'MAP' && reducers > 0 ? { mapOutput: describeMapOutput(scratchDirectory, reducers) } : {};
    }
  }
}

function propertiesOf({ properties, scratchDirectory, environment }: JavaRequest, inputBytes: number): Properties {
  // Map output is seldom more than a few times its input. More only costs spills.
  const fittingMib = Math.min(SORT_BUFFER_MIB, 8 + Math.ceil((16 * inputBytes) / MIB));
  const mayFit = inputBytes > 0 && !new Settings(properties).isSet('sortBufferMib');
  return {
    ...TASK_PROPERTIES,
    'mapreduce.cluster.local.dir': scratchDirectory,
    'mapreduce.job.local.dir': environment.TMPDIR!,
    ...(mayFit && { [SETTINGS.sortBufferMib.name]: String(fittingMib) }),
  };
}

function errorOf(trace: string): ProgramError {
  const [first = '', ...rest] = trace.trimEnd().split('\n');
  // The frames of the adapter say nothing of the job, and without them each cause has room.
  const lines = rest.filter((line) => !/^\tat (howdah\.|org\.apache\.hadoop\.mapred\.(Attempt|TaskJvm)\.)/.test(line));
  const half = MAX_TRACE_LINES / 2;
  const shown = lines.length > MAX_TRACE_LINES ? [...lines.slice(0, half), '\t...', ...lines.slice(-half)] : lines;
  const detail = shown.map((line) => line.slice(0, MAX_MESSAGE_CHARACTERS)).join('\n');
  return new ProgramError(first.slice(0, MAX_MESSAGE_CHARACTERS), adviceFor(trace), detail, MACHINE_FAULT.test(trace));
}

function adviceFor(trace: string): string {
  if (trace.includes('java.lang.OutOfMemoryError'))
    return `Give tasks more memory, with -D ${SETTINGS.mapMemoryMib.name}=MiB or -D ${SETTINGS.reduceMemoryMib.name}=MiB.`;
  if (/ClassNotFoundException|NoClassDefFoundError/.test(trace))
    return 'The driver must call setJarByClass, and libraries must be in lib/ in its jar or be named with -libjars.';
  if (/IncompatibleClassChangeError|UnsupportedClassVersionError/.test(trace))
    return "Compile the job again, against `hadoop classpath` and for the workers' Java.";
  return '';
}
