import type { proto } from '#rpc';

// Ids have Hadoop's shape, since clients pick them out of logs.

const KIND_LETTERS: Record<proto.TaskKind, string> = { SETUP: 's', MAP: 'm', REDUCE: 'r', COMMIT: 'c', ABORT: 'a' };

export function taskIdOf(jobId: string, kind: proto.TaskKind, number: number): string {
  return `${jobId.replace('job', 'task')}_${KIND_LETTERS[kind]}_${String(number).padStart(6, '0')}`;
}

export function attemptIdOf(taskId: string, number: number): string {
  return `${taskId.replace('task', 'attempt')}_${number}`;
}

export function applicationIdOf(jobId: string): string {
  return jobId.replace('job', 'application');
}

/** The job that a job, application, task or attempt id belongs to. Anything else is returned as it is. */
export function jobIdOf(id: string): string {
  return id.replace(/^(?:application|task|attempt)(_[^_]+_\d+).*$/s, 'job$1');
}
