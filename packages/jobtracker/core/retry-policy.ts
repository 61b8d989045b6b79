import type { Settings } from '#config';
import type { proto } from '#rpc';
import type { Task } from './task.ts';

/** Whether a task that has just failed deserves another attempt. */
export function shouldRetry({ kind, failures, isRepeatable }: Task, settings: Settings): boolean {
  const limit = kind === 'REDUCE' ? 'reduceAttempts' : 'mapAttempts';
  if (!isRepeatable || failures.length >= settings.get(limit)) return false;
  const [previous, latest] = failures.slice(-2);
  return settings.isSet(limit) || latest === undefined || !isSameError(previous!, latest);
}

function isSameError(a: proto.Failure, b: proto.Failure): boolean {
  // Times, process ids and the attempt's own directory differ from one attempt to the next.
  const gist = ({ message, detail }: proto.Failure): string =>
    `${message}\n${detail.split('\n').at(-1)}`.replace(/\d+|\/\S+/g, '');
  return a.kind === 'PROGRAM' && b.kind === 'PROGRAM' && gist(a) === gist(b);
}
