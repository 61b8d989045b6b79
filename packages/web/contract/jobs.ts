export type JobState = 'QUEUED' | 'RUNNING' | 'SUCCEEDED' | 'FAILED' | 'KILLED';

export interface Job {
  id: string;
  name: string;
  user: string;
  state: JobState;
  output: string;
  submittedMs: number;
  /** 0 until it ends. */
  finishedMs: number;
  /** Counted from 0. `maps` and `reduces` are this step's. */
  step: number;
  steps: number;
  maps: Phase | null;
  reduces: Phase | null;
  /** Completes "Waiting for …". */
  waitingFor: string;
}

export interface Phase {
  total: number;
  running: number;
  done: number;
  fraction: number;
}

export interface JobDetail extends Job {
  /** Only a job's user and the cluster's owner see what follows, since it can quote the job's data. */
  isOpen: boolean;
  failure: Failure | null;
  retried: Failure[];
  /** `long` is the exact value of a Java job's counter, in decimal. */
  counters: { group: string; name: string; value: number; long?: string }[];
  attempts: Attempt[];
  /** More than there are in `attempts`, if the job has very many. */
  attemptCount: number;
}

export interface Failure {
  message: string;
  advice: string;
  detail: string;
  input: string;
  attemptId: string;
  host: string;
}

export interface Attempt {
  attemptId: string;
  kind: string;
  step: number;
  index: number;
  host: string;
  state: 'ACTIVE' | 'DONE' | 'FAULTED' | 'STOPPED';
  startedMs: number;
  /** For an active attempt, the gateway's present time. */
  finishedMs: number;
  note: string;
  /** `host`, `rack`, `remote`, or empty if it does not apply. */
  locality: string;
  inputBytes: number;
  fraction: number;
  hasLog: boolean;
}

export interface Fact {
  name: string;
  value: string;
  meaning?: string;
}

export interface JobSettings {
  program: Fact[];
  /** What the job or the site has set. */
  properties: Fact[];
  environment: Fact[];
  /** The job settings that are left as they were. */
  defaults: Fact[];
}
