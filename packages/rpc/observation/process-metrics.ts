import { readdirSync, readFileSync } from 'node:fs';
import type * as proto from '../generated/index.ts';
import { metric } from './metrics.ts';

export function maxOpenFiles(): number {
  return Number(/^Max open files\s+(\d+)/m.exec(readFileSync('/proc/self/limits', 'utf8'))?.[1] ?? Infinity);
}

/** All are read when asked for, so that a daemon which no one watches spends nothing on them. */
export function processMetrics(): proto.Metric[] {
  const { user, system } = process.cpuUsage();
  const { rss, heapUsed } = process.memoryUsage();
  return [
    metric('process_start_time_seconds', 'When the daemon started, in Unix time.', performance.timeOrigin / 1000),
    metric('process_cpu_seconds_total', 'CPU time of the daemon, without its tasks.', (user + system) / 1e6),
    metric('process_resident_memory_bytes', 'Resident memory of the daemon.', rss),
    metric('process_open_fds', 'Open files and sockets.', readdirSync('/proc/self/fd').length),
    metric('process_max_fds', 'The limit on open files and sockets.', maxOpenFiles()),
    metric('nodejs_heap_size_used_bytes', 'JavaScript heap in use.', heapUsed),
    metric(
      'nodejs_eventloop_active_seconds_total',
      'Time in which the event loop was busy. At a rate near 1, calls queue.',
      performance.eventLoopUtilization().active / 1000,
    ),
  ];
}
