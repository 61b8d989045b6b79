import { duration, flag, integer, size, text, type Setting, type SettingType } from './setting.ts';
import { STREAMING_SETTINGS } from './streaming-settings.ts';

export const PRIORITIES = ['VERY_LOW', 'LOW', 'NORMAL', 'HIGH', 'VERY_HIGH'] as const;

const priority: SettingType<(typeof PRIORITIES)[number]> = {
  expected: `one of ${PRIORITIES.join(', ')}`,
  parse: (value) => PRIORITIES.find((name) => name === value.trim().toUpperCase().replace('DEFAULT', 'NORMAL')),
};

const compressionUnit: SettingType<'NONE' | 'RECORD' | 'BLOCK'> = {
  expected: 'NONE, RECORD or BLOCK',
  parse: (value) => (['NONE', 'RECORD', 'BLOCK'] as const).find((name) => name === value.trim().toUpperCase()),
};

/** Chosen for each job. */
const PER_JOB = {
  jobName: {
    name: 'mapreduce.job.name',
    aliases: ['mapred.job.name'],
    type: text,
    default: '',
    meaning: 'What lists call the job. By default, its module or its mapper.',
  },
  priority: {
    name: 'mapreduce.job.priority',
    aliases: ['mapred.job.priority'],
    type: priority,
    default: 'NORMAL',
    meaning: "Each level doubles the job's share of its user's slots.",
  },
  reducers: {
    name: 'mapreduce.job.reduces',
    aliases: ['mapred.reduce.tasks'],
    type: integer(-1, 10_000),
    default: '-1',
    meaning:
      'The number of reducers. 0 makes the job map-only. -1 means one for Streaming, and otherwise follows the input.',
  },
  bytesPerReducer: {
    name: 'howdah.job.bytes.per.reducer',
    type: size(1),
    default: '128m',
    meaning: 'The input for each reducer, when their number follows the input.',
  },
  mapsHint: {
    name: 'mapreduce.job.maps',
    aliases: ['mapred.map.tasks'],
    type: integer(1, 1_000_000),
    default: '2',
    meaning: 'The input is cut into at least this many splits. Unless this is set, tiny splits share a task.',
  },
  minSplitBytes: {
    name: 'mapreduce.input.fileinputformat.split.minsize',
    aliases: ['mapred.min.split.size'],
    type: size(0),
    default: '1',
    meaning: 'The smallest split.',
  },
  maxSplitBytes: {
    name: 'mapreduce.input.fileinputformat.split.maxsize',
    aliases: ['mapred.max.split.size'],
    type: size(1),
    default: '2g',
    meaning:
      'The largest split of a TypeScript job. A split is never larger than a block either, unless the smallest is.',
  },
  recursiveInput: {
    name: 'mapreduce.input.fileinputformat.input.dir.recursive',
    aliases: ['mapred.input.dir.recursive'],
    type: flag,
    default: 'false',
    meaning:
      'Whether a Streaming job reads directories inside its input directories. TypeScript jobs do unless this is set to false.',
  },
  ignoreSubdirectories: {
    name: 'mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs',
    type: flag,
    default: 'false',
    meaning: 'Whether a job that does not read such directories passes over them, instead of failing.',
  },
  compressOutput: {
    name: 'mapreduce.output.fileoutputformat.compress',
    aliases: ['mapred.output.compress'],
    type: flag,
    default: 'false',
    meaning: 'Whether output is compressed.',
  },
  outputCodec: {
    name: 'mapreduce.output.fileoutputformat.compress.codec',
    aliases: ['mapred.output.compression.codec'],
    type: text,
    default: 'deflate',
    meaning: "With what: gzip, deflate, bzip2, snappy, lz4 or zstd, or Hadoop's class for one of them.",
  },
  compressionUnit: {
    name: 'mapreduce.output.fileoutputformat.compress.type',
    aliases: ['mapred.output.compression.type'],
    type: compressionUnit,
    default: 'RECORD',
    meaning: 'What is compressed at a time in a SequenceFile.',
  },
  markSuccess: {
    name: 'mapreduce.fileoutputcommitter.marksuccessfuljobs',
    type: flag,
    default: 'true',
    meaning: 'Whether the output holds an empty file named `_SUCCESS`.',
  },
  skipBadRecords: {
    name: 'howdah.job.skip.bad.records',
    type: flag,
    default: 'false',
    meaning: 'Whether a TypeScript job sets bad records aside in `_bad/` and counts them, instead of failing.',
  },
  sortBufferMib: {
    name: 'mapreduce.task.io.sort.mb',
    aliases: ['io.sort.mb'],
    type: integer(1, 1024),
    default: '128',
    meaning: 'The MiB of map output that a task sorts at a time.',
  },
  mergeWidth: {
    name: 'mapreduce.task.io.sort.factor',
    aliases: ['io.sort.factor'],
    type: integer(2, 1000),
    default: '200',
    meaning: 'The most sorted runs that are merged in one pass.',
  },
  mapMemoryMib: {
    name: 'mapreduce.map.memory.mb',
    aliases: ['mapred.job.map.memory.mb'],
    type: integer(1),
    default: '2048',
    meaning: 'The resident MiB that a map task may use, with all its processes.',
  },
  reduceMemoryMib: {
    name: 'mapreduce.reduce.memory.mb',
    aliases: ['mapred.job.reduce.memory.mb'],
    type: integer(1),
    default: '2048',
    meaning: 'The same for a reduce task.',
  },
  taskTimeoutMs: {
    name: 'mapreduce.task.timeout',
    aliases: ['mapred.task.timeout'],
    type: duration('ms'),
    default: '10m',
    meaning: 'How long a task may go without reading, writing, reporting or using the CPU. 0 means for ever.',
  },
  mapAttempts: {
    name: 'mapreduce.map.maxattempts',
    aliases: ['mapred.map.max.attempts'],
    type: integer(1, 100),
    default: '4',
    meaning:
      'How often a map may fail before the job does. Unless this is set, the same error twice in a row is enough.',
  },
  reduceAttempts: {
    name: 'mapreduce.reduce.maxattempts',
    aliases: ['mapred.reduce.max.attempts'],
    type: integer(1, 100),
    default: '4',
    meaning: 'The same for a reducer.',
  },
  speculateMaps: {
    name: 'mapreduce.map.speculative',
    aliases: ['mapred.map.tasks.speculative.execution'],
    type: flag,
    default: 'true',
    meaning: 'Whether a straggling map gets a second attempt on another host.',
  },
  speculateReduces: {
    name: 'mapreduce.reduce.speculative',
    aliases: ['mapred.reduce.tasks.speculative.execution'],
    type: flag,
    default: 'true',
    meaning: 'The same for a reducer.',
  },
  maxCounters: {
    name: 'mapreduce.job.counters.max',
    aliases: ['mapreduce.job.counters.limit'],
    type: integer(1, 10_000),
    default: '1000',
    meaning: 'The most counters of its own that a job may have.',
  },
  tasksPerJvm: {
    name: 'mapreduce.job.jvm.numtasks',
    aliases: ['mapred.job.reuse.jvm.num.tasks'],
    type: integer(-1),
    default: '-1',
    meaning:
      "How many of a Java job's tasks one JVM may run. -1 means any number, and 1 gives each its own, as on YARN.",
  },
  userClassesFirst: {
    name: 'mapreduce.job.user.classpath.first',
    aliases: ['mapreduce.user.classpath.first', 'mapreduce.job.classloader'],
    type: flag,
    default: 'false',
    meaning: "Whether a Java job's libraries override Hadoop's. Each task then has a JVM of its own.",
  },
  outputSeparator: {
    name: 'mapreduce.output.textoutputformat.separator',
    aliases: ['mapred.textoutputformat.separator'],
    type: text,
    default: '\t',
    meaning: 'What separates key and value in text output.',
  },
} satisfies Record<string, Setting<unknown>>;

/** Read by the daemons when they start. A job cannot change them. */
const PER_CLUSTER = {
  slots: {
    name: 'howdah.tasktracker.slots',
    type: integer(0, 1024),
    default: '0',
    meaning: 'How many tasks a TaskTracker runs at once. 0 means one for each core, if each can have 1 GiB of memory.',
  },
  scratchReservedBytes: {
    name: 'howdah.tasktracker.scratch.reserved',
    type: size(0),
    default: '512m',
    meaning: "The space that tasks' intermediate data leaves free on its disk.",
  },
  archiveCacheBytes: {
    name: 'howdah.tasktracker.archive.cache.size',
    type: size(1),
    default: '10g',
    meaning: 'How much of unpacked archives is kept between jobs. It is also the limit for one archive.',
  },
  taskPath: {
    name: 'howdah.tasktracker.task.path',
    type: text,
    default: '',
    meaning: "Directories put at the front of tasks' PATH.",
  },
  taskAccounts: {
    name: 'howdah.tasktracker.accounts',
    type: text,
    default: '',
    meaning:
      "With NAME, each user's tasks run as one of the OS accounts NAME-1, NAME-2 and so on, and not as the daemon.",
  },
  trackerExpiryMs: {
    name: 'howdah.jobtracker.tracker.expiry',
    type: duration('ms'),
    default: '10s',
    meaning: 'How long a TaskTracker may be silent before its work is redone elsewhere.',
  },
  localityWaitMs: {
    name: 'howdah.jobtracker.locality.wait',
    type: duration('ms'),
    default: '500ms',
    meaning: 'How long a job holds out for a slot beside its data, and then again for one in the same rack.',
  },
  preemptAfterMs: {
    name: 'howdah.jobtracker.preempt.after',
    type: duration('ms'),
    default: '5s',
    meaning:
      'How long a job waits for a first slot before it takes one from a job with more than its share. 0 means never.',
  },
  stragglerAfterMs: {
    name: 'howdah.jobtracker.straggler.after',
    type: duration('ms'),
    default: '5s',
    meaning: 'No attempt counts as a straggler before it has run this long.',
  },
  historyJobs: {
    name: 'howdah.jobtracker.history.jobs',
    type: integer(1),
    default: '500',
    meaning: 'How many finished jobs are remembered, with their logs.',
  },
  submitters: {
    name: 'howdah.jobtracker.submitters',
    type: text,
    default: '',
    meaning: 'Users besides the owner who may submit jobs to a local cluster, and are trusted with its account.',
  },
  userRunningJobs: {
    name: 'howdah.jobtracker.user.running.jobs',
    type: integer(1),
    default: '100',
    meaning: "How many of one user's jobs run at once. The rest queue.",
  },
  jobRunTimeMs: {
    name: 'howdah.jobtracker.job.run.time',
    type: duration('s'),
    default: '0',
    meaning: 'How long a job may run before it is ended. 0 means for ever.',
  },
  userScratchBytes: {
    name: 'howdah.jobtracker.user.scratch.bytes',
    type: size(0),
    default: '0',
    meaning: "How much scratch space one user's jobs may take in all. 0 means any amount.",
  },
} satisfies Record<string, Setting<unknown>>;

export const JOB_SETTINGS = { ...PER_JOB, ...STREAMING_SETTINGS, ...PER_CLUSTER };
