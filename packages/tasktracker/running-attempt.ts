import { readdirSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { deferred, hasCode, KIB, TextTail, type Clock } from '#base';
import type { FileSystem, TaskConnection } from '#client';
import {
  describeFailure,
  failure,
  ScratchSpace,
  type AttemptRequest,
  type AttemptResult,
  type ChildMessage,
  type Progress,
} from '#engine';
import type { proto } from '#rpc';
import type { ArchiveCache } from './archive-cache.ts';
import { AttemptLimits } from './attempt-limits.ts';
import type { ChildPool } from './child-pool.ts';
import type { HostedJob } from './hosted-job.ts';
import { peakResidentBytes, type ProcessTable } from './process-usage.ts';
import { removeTree } from './remove-tree.ts';
import { makeWorkDirectory } from './shipped-files.ts';
import { FetchError, shuffle, type SegmentSource } from './shuffle.ts';
import type { TaskAccount, TaskAccounts } from './task-account.ts';
import type { TaskChild } from './task-child.ts';

const LOG_CHARACTERS = 64 * KIB;
const LAST_WORDS_CHARACTERS = 4 * KIB;

/** What attempts need of the tracker that runs them. */
export interface AttemptHost {
  address: string;
  clock: Clock;
  accounts: TaskAccounts;
  children: ChildPool;
  archives: ArchiveCache;
  /** Directories for the front of a task's PATH. */
  taskPath: string;
  fetchSegments: SegmentSource;
  /** How an attempt reaches the job's files. Local jobs need no connection. */
  access(job: HostedJob, credential: string): { fs: FileSystem; connection: TaskConnection | undefined };
}

type Outcome = { result: AttemptResult } | { failure: proto.Failure };

/** One attempt on this tracker, from fetching what it needs to removing what it leaves. */
export class RunningAttempt {
  private readonly assignment: proto.Assignment;
  private readonly directory: string;
  private readonly scratchDirectory: string;
  private readonly aborted = new AbortController();
  private readonly log = new TextTail(LOG_CHARACTERS);
  private logChanged = false;
  private progress: Progress = { fraction: 0, inputBytes: 0, note: '', counters: [], activity: 0 };
  private running: { child: TaskChild; limits: AttemptLimits } | undefined;
  private peakBytes = 0;

  constructor(
    readonly job: HostedJob,
    private readonly launch: { assignment: proto.Assignment; credential: string },
    private readonly host: AttemptHost,
    private readonly tell: (report: proto.TrackerReport) => void,
  ) {
    this.assignment = launch.assignment;
    this.directory = join(job.directory, this.assignment.attemptId);
    this.scratchDirectory = `${this.directory}.scratch`;
  }

  /** It never fails. By the time it resolves, a failed attempt has no process left. */
  async run(): Promise<proto.AttemptEnd> {
    const { job, host } = this;
    const outcome = await host.accounts
      .acquire(job, (user) => host.archives.forget(user))
      .then(async (account) => this.execute(await this.prepare(account), account))
      .catch((error: unknown) => ({ failure: this.explainUnprepared(error) }));
    const result = 'result' in outcome ? outcome.result : {};
    return {
      last: this.report(),
      failure: 'failure' in outcome ? outcome.failure : null,
      setupResult: result.setupResult ?? Buffer.alloc(0),
      outputDigest: result.mapOutput?.digest ?? 0,
    };
  }

  /** Removes all but a map's output. */
  async tidy(): Promise<void> {
    const keepsScratch = this.job.mapOutputs.segment(this.assignment.attemptId, 0) !== undefined;
    await Promise.all([removeTree(this.directory), keepsScratch || removeTree(this.scratchDirectory)]);
  }

  abort(reason: proto.Failure): void {
    this.aborted.abort(reason);
  }

  grantCommit(): void {
    this.running?.child.send('grant');
  }

  /** Holds the attempt to its limits. */
  inspect(processes: ProcessTable): void {
    const { child, limits } = this.running ?? {};
    const breach = child?.pid === undefined ? undefined : limits!.check(processes.usageOf(child.pid));
    if (breach) this.abort(breach);
  }

  scratchBytes(): number {
    try {
      const sizeOf = (name: string): number => statSync(join(this.scratchDirectory, name)).size;
      return readdirSync(this.scratchDirectory).reduce((sum, name) => sum + sizeOf(name), 0);
    } catch {
      // Files come and go while it runs. The next sample will do.
      return 0;
    }
  }

  private async prepare(account: TaskAccount): Promise<AttemptRequest> {
    const { job, host, assignment, directory, scratchDirectory } = this;
    const { fs, connection } = host.access(job, this.launch.credential);
    const workDirectory = join(directory, 'work');
    const temporaryDirectory = join(directory, 'tmp');
    const connectionFile = connection && join(directory, 'connection.json');
    await Promise.all(
      [temporaryDirectory, scratchDirectory].map((path) => mkdir(path, { recursive: true, mode: 0o700 })),
    );
    await Promise.all([
      job.localize(fs, host.archives, account),
      makeWorkDirectory(job.spec, job.filesDirectory, workDirectory),
      connectionFile && writeFile(connectionFile, JSON.stringify(connection), { mode: 0o600 }),
    ]);
    const runs = await shuffle(assignment, {
      ownAddress: host.address,
      local: job.mapOutputs,
      fetch: host.fetchSegments,
      directory: scratchDirectory,
      space: new ScratchSpace(scratchDirectory, job.settings),
      signal: this.aborted.signal,
    });
    await Promise.all([account.handOver(directory), account.handOver(scratchDirectory)]);

    const { properties, streaming, java, environment: chosen } = job.spec;
    const environment = {
      TMPDIR: temporaryDirectory,
      ...chosen,
      PATH: [host.taskPath, chosen.PATH ?? process.env.PATH].filter(Boolean).join(delimiter),
      ...(connectionFile && { HOWDAH_TASK_CONNECTION: connectionFile }),
    };
    const { filesDirectory, lastingDirectory } = job;
    return {
      assignment,
      properties,
      streaming,
      java,
      environment,
      filesDirectory,
      workDirectory,
      scratchDirectory,
      lastingDirectory,
      connectionFile,
      runs,
    };
  }

  private explainUnprepared(error: unknown): proto.Failure {
    if (error instanceof FetchError) return failure('FETCH', error.message, { lostMapAttempts: error.lostMapAttempts });
    return {
      ...describeFailure(error, ''),
      kind: hasCode(error, 'BAD_INPUT', 'NOT_FOUND', 'PERMISSION_DENIED') ? 'PROGRAM' : 'MACHINE',
      detail: '',
    };
  }

  private async execute(request: AttemptRequest, account: TaskAccount): Promise<Outcome> {
    const { job, host, aborted } = this;
    if (aborted.signal.aborted) return { failure: aborted.signal.reason as proto.Failure };
    const child = host.children.take(job.id, account);
    const limits = new AttemptLimits(this.assignment.kind, job.settings, host.clock);
    const outcome = deferred<Outcome>();
    this.running = { child, limits };
    child.listener = {
      onMessage: (message) => this.hear(message, limits, outcome.resolve),
      onOutput: (text) => {
        this.log.append(text);
        this.logChanged = true;
        limits.noteActivity();
      },
      onEnd: (ending) => outcome.resolve({ failure: this.explainDeath(ending) }),
    };
    aborted.signal.addEventListener('abort', () =>
      outcome.resolve({ failure: aborted.signal.reason as proto.Failure }),
    );
    child.send(request);

    const ending = await outcome.promise;
    this.running = undefined;
    this.peakBytes = Math.max(limits.peakBytes, child.pid === undefined ? 0 : peakResidentBytes(child.pid));
    // What the child printed was written before its message, so one more turn reads it all.
    await ('result' in ending ? nextTurn() : child.kill());
    child.listener = undefined;
    if (!('result' in ending)) return ending;
    host.children.giveBack(job.id, child);
    const { mapOutput } = ending.result;
    const origin = { directory: this.scratchDirectory, uid: account.uid };
    if (mapOutput) job.mapOutputs.add(this.assignment.attemptId, mapOutput, origin);
    return ending;
  }

  private hear(message: ChildMessage, limits: AttemptLimits, settle: (outcome: Outcome) => void): void {
    if (message.progress.activity !== this.progress.activity) limits.noteActivity();
    this.progress = message.progress;
    const { attemptId } = this.assignment;
    if (message.type === 'progress') this.tell({ progress: this.report() });
    else if (message.type === 'commit') this.tell({ grantRequest: { attemptId, repeatable: message.repeatable } });
    else settle(message.type === 'done' ? { result: message.result } : { failure: message.failure });
  }

  private explainDeath(ending: string): proto.Failure {
    const byItself = ending.startsWith('exited');
    const advice = ending.endsWith('SIGKILL') ? 'If no one killed it, this host may have run out of memory.' : '';
    const detail = this.log.text.slice(-LAST_WORDS_CHARACTERS).trimEnd();
    return failure(byItself ? 'PROGRAM' : 'MACHINE', `The task's process ${ending} before it had finished.`, {
      advice,
      detail,
    });
  }

  private report(): proto.AttemptProgress {
    const { fraction, inputBytes, note, counters } = this.progress;
    const phase = this.assignment.kind === 'REDUCE' ? 'Reduce' : 'Map';
    const peak = {
      group: 'Map-Reduce Framework',
      name: `Peak ${phase} Physical memory (bytes)`,
      value: this.peakBytes,
    };
    const log = this.logChanged ? this.log.text : '';
    this.logChanged = false;
    return { attemptId: this.assignment.attemptId, fraction, inputBytes, note, counters: [...counters, peak], log };
  }
}
