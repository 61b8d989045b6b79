import type { Chunks } from './digest.ts';
import type { Input } from './inputs/input.ts';
import type { Scratch } from './support/scratch.ts';

/** `streaming` is a word count by the two awk scripts, with no combiner, and `jar` is Apache's own, in Java. */
export type Job = 'wordcount' | 'sort' | 'streaming' | 'jar';

const SHELL_TASKS = ['ls', 'put', 'put-tree', 'cat'] as const;
export type ShellTask = (typeof SHELL_TASKS)[number];

/** `metadata` is many callers of a client library, and `ratings` a job written for mrjob. */
export type Task = Job | ShellTask | 'metadata' | 'ratings';

export function isShellTask(task: Task): task is ShellTask {
  return SHELL_TASKS.some((known) => known === task);
}

/** What a system is started for. */
export interface Purpose {
  readonly task: Task;
  /** A file is written to all of them. The default is one. */
  readonly dataNodes?: number;
  /** Howdah sends every byte through a connection of this kind, as it does between hosts. */
  readonly wire?: 'tls' | 'plain';
  /** Howdah is driven by Apache's Java client, through the gateway. */
  readonly stockClient?: boolean;
}

export interface Workload {
  readonly task: Task;
  readonly input: Input;
}

/** One way of running one workload. Only `run` is timed. */
export interface Contender {
  readonly label: string;
  run(): Promise<unknown>;
  readOutput(): Chunks;
  removeOutput(): Promise<unknown>;
}

/** What it takes to make a contender of a system's commands. */
export interface Entrant {
  readonly label: string;
  /** For its local files. */
  readonly directory: string;
  readonly input: Input;
}

/** Howdah or a peer, up and running. */
export interface System {
  /** Does the untimed work, such as loading the input, and returns each way to do the job. Called once. */
  prepare(workload: Workload): Promise<Contender[]>;
}

/** The system keeps its files in `scratch`, and stops when that closes. */
export type StartSystem = (scratch: Scratch, purpose: Purpose) => Promise<System>;
