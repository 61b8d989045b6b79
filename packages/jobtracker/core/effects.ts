import type { Clock } from '#base';
import type { Settings } from '#config';
import type { proto } from '#rpc';
import type { JobRecord } from './job-record.ts';
import type { TaskResult } from './task.ts';
import type { Trackers } from './trackers.ts';

/** What the scheduler shares with its jobs. */
export interface Surroundings {
  clock: Clock;
  trackers: Trackers;
  clusterSettings: Settings;
  effects: Effect[];
}

/** The attempt that won each task of a step. */
export interface Winners {
  /** Each has a directory, with the step's output. */
  writers: string[];
  /** Maps that fed reducers. One has a directory only if it wrote something on the side, such as bad records. */
  feeders: string[];
}

/** What the scheduler wants done. Saves must reach the disk in this order, and before a later `prepare` or `commit` acts. */
export type Effect =
  | { kind: 'launch'; trackerId: string; assignment: proto.Assignment }
  /** Its tracker answers with the attempt's end. */
  | { kind: 'killAttempt'; trackerId: string; attemptId: string }
  | { kind: 'fenceAttempt'; jobId: string; attemptId: string }
  /** It must wait for every earlier save, and for every earlier fence of its job. */
  | { kind: 'grantCommit'; jobId: string; trackerId: string; attemptId: string }
  | { kind: 'dropTracker'; trackerId: string }
  | { kind: 'releaseMapOutputs'; jobId: string }
  /** Answered with `stepPrepared` or `jobFailed`, once all attempts from before the latest restart are fenced. */
  | { kind: 'prepare'; jobId: string; step: number; restarts: number }
  /** Answered with `stepCommitted` or `jobFailed`. Only these attempts' files may reach the output. */
  | { kind: 'commit'; jobId: string; step: number; winners: Winners }
  /** Answered with `cleanedUp`. */
  | { kind: 'cleanUp'; jobId: string; restarts: number }
  | { kind: 'saveJob'; record: JobRecord }
  | { kind: 'saveTask'; jobId: string; taskId: string; result: TaskResult | undefined }
  | { kind: 'saveAttempt'; jobId: string; summary: proto.AttemptSummary };
