import type { Properties } from '#config';
import type { proto } from '#rpc';
import type { AttemptResult } from './attempt.ts';
import type { Progress } from './reporter.ts';
import type { Run } from './sort/run-file.ts';

// What a TaskTracker and its child say to each other. The child runs one attempt at a time, all of one job.

export interface AttemptRequest {
  assignment: proto.Assignment;
  properties: Properties;
  streaming: proto.StreamingProgram | null;
  java: proto.JavaProgram | null;
  environment: Properties;
  /** Holds the job's shipped files. */
  filesDirectory: string;
  /** Holds links to those, and is where the user's code runs. */
  workDirectory: string;
  scratchDirectory: string;
  /** For what the child keeps from one attempt to the next. */
  lastingDirectory: string;
  /** Absent when the job runs on local files. */
  connectionFile: string | undefined;
  runs: Run[];
}

/** `grant` answers a child's `commit`. */
export type TrackerMessage = AttemptRequest | 'grant';

export type ChildMessage =
  | { type: 'commit'; progress: Progress; repeatable: boolean }
  | { type: 'progress'; progress: Progress }
  | { type: 'done'; progress: Progress; result: AttemptResult }
  | { type: 'failed'; progress: Progress; failure: proto.Failure };
