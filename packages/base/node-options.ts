/**
 * For a process with a small heap that moves many large buffers. V8 would take their size for heap growth, and mark
 * the whole heap many times a second, on threads that compete with the work. They are for the command line only:
 * set in a running process, they can crash it.
 */
export const BULK_DATA_OPTIONS = ['--no-incremental-marking', '--single-threaded-gc'];

/**
 * For a process that holds its state in memory. By default V8 lets garbage grow to three times what is in use, and
 * resizes the young generation with the load.
 */
export const LARGE_HEAP_OPTIONS = ['--heap-growing-percent=50', '--min-semi-space-size=16', '--max-semi-space-size=16'];

/**
 * For a daemon that only passes data on, and keeps about 10 MiB. By default V8 would let three times that pile up as
 * garbage in each generation, so that its size would drift with the load for hours.
 */
export const RELAY_OPTIONS = [
  ...BULK_DATA_OPTIONS,
  '--max-semi-space-size=4',
  '--initial-old-space-size=16',
  '--heap-growing-percent=50',
];
