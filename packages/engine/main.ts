// The child process in which a TaskTracker runs users' code.
import { readFileSync } from 'node:fs';
import { deferred } from '#base';
import { Dfs, LocalFileSystem, type FileSystem, type TaskConnection } from '#client';
import { Settings } from '#config';
import { Channels } from '#rpc';
import type { AttemptResult } from './attempt.ts';
import { describeFailure, ProgramError } from './failure.ts';
import { runJavaAttempt } from './java/run-java-attempt.ts';
import type { AttemptRequest, ChildMessage, TrackerMessage } from './protocol.ts';
import { Reporter } from './reporter.ts';
import { programOf, runAttempt } from './run-attempt.ts';

const PROGRESS_INTERVAL_MS = 250;

let channels: Channels | undefined;
// Taken now, and hidden, so that a library in the job does not mistake the tracker for a parent of its own.
const send: (message: ChildMessage) => void = process.send!.bind(process);
process.send = undefined;

let grant = deferred<void>();

const readConnection = (path: string): TaskConnection => JSON.parse(readFileSync(path, 'utf8')) as TaskConnection;

function fileSystemOf({ connectionFile }: AttemptRequest, reporter: Reporter): FileSystem {
  if (connectionFile === undefined) return new LocalFileSystem();
  const { properties, dialing, ...identity } = readConnection(connectionFile);
  return new Dfs({
    ...identity,
    channels: (channels ??= new Channels(dialing)),
    settings: new Settings(properties),
    onWait: (reason) => reporter.setNote(reason),
  });
}

function run(request: AttemptRequest, reporter: Reporter): Promise<AttemptResult> {
  const { java, connectionFile } = request;
  if (!java) {
    const fileSystem = fileSystemOf(request, reporter);
    return runAttempt(programOf(request), request, { input: fileSystem, output: fileSystem }, reporter);
  }
  return runJavaAttempt({ ...request, java }, readConnection(connectionFile!), reporter, (repeatable) => {
    grant = deferred();
    send({ type: 'commit', progress: reporter.progress(), repeatable });
    return grant.promise;
  });
}

async function serve(request: AttemptRequest): Promise<void> {
  const reporter = new Reporter(new Settings(request.properties).get('maxCounters'));
  const ticker = setInterval(
    () => send({ type: 'progress', progress: reporter.progress() }),
    PROGRESS_INTERVAL_MS,
  ).unref();
  const fail = (error: unknown): void =>
    send({ type: 'failed', progress: reporter.progress(), failure: describeFailure(error, reporter.position) });
  const failAsStuck = (): void =>
    fail(
      new ProgramError('The job waits for a promise that nothing can settle.', 'Check that every callback is called.'),
    );
  process.on('uncaughtException', fail).on('beforeExit', failAsStuck);
  process.channel?.unref();
  try {
    Object.assign(process.env, request.environment);
    process.chdir(request.workDirectory);
    const result = await run(request, reporter);
    send({ type: 'done', progress: reporter.progress(), result });
  } catch (error) {
    fail(error);
  } finally {
    process.channel?.ref();
    process.off('uncaughtException', fail).off('beforeExit', failAsStuck);
    clearInterval(ticker);
  }
}

// Otherwise a job that logs in a tight loop would queue its output in memory.
for (const stream of [process.stdout, process.stderr]) {
  (stream as unknown as { _handle: { setBlocking(blocking: boolean): void } })._handle.setBlocking(true);
}
process.on('message', (message: TrackerMessage) => (message === 'grant' ? grant.resolve() : void serve(message)));
