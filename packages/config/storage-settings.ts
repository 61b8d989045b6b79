import { GIB, KIB } from '#base';
import { duration, flag, integer, size, text, type Setting, type SettingType } from './setting.ts';

const octalMode: SettingType<number> = {
  expected: 'three octal digits, such as 022',
  parse: (value) => (/^\s*0?[0-7]{1,3}\s*$/.test(value) ? parseInt(value, 8) : undefined),
};

/** `a=x,y;b=z` */
const listsByName: SettingType<Map<string, string[]>> = {
  expected: 'of the form name=a,b;other=c',
  parse(value) {
    const entries = items(value, ';').map((entry) => entry.split('='));
    if (entries.some((entry) => entry.length !== 2)) return undefined;
    return new Map(entries.map(([name = '', list = '']) => [name.trim(), items(list, ',')]));
  },
};

/** Hadoop also takes a file: URI, and a storage type such as [SSD] in front, which makes no difference here. */
const absolutePaths: SettingType<string[]> = {
  expected: 'absolute paths, separated by commas',
  parse(value) {
    const paths = items(value, ',').map((path) => path.replace(/^(\[\w+\]\s*)?(file:(\/\/)?)?/, ''));
    return paths.every((path) => path.startsWith('/')) ? paths : undefined;
  },
};

const addressOrNone: SettingType<{ host: string; port: number } | null> = {
  expected: 'a host and a port, such as 127.0.0.1:9000',
  parse(value) {
    if (value.trim() === '') return null;
    const [, host, port] = /^([\w.-]+):(\d{1,5})$/.exec(value.trim()) ?? [];
    return host === undefined ? undefined : { host, port: Number(port) };
  },
};

function items(list: string, separator: string): string[] {
  return list
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
}

export const STORAGE_SETTINGS = {
  blockSize: {
    name: 'dfs.blocksize',
    aliases: ['dfs.block.size'],
    type: size(KIB, 2 * GIB),
    default: '128m',
    meaning: 'The block size of new files.',
  },
  replication: {
    name: 'dfs.replication',
    type: integer(1, 512),
    default: '3',
    meaning: 'Copies of each block of a new file. A smaller cluster keeps one copy on each DataNode.',
  },
  umask: {
    name: 'fs.permissions.umask-mode',
    aliases: ['dfs.umaskmode'],
    type: octalMode,
    default: '022',
    meaning: 'The permissions that new files and directories lack, unless a mode is given.',
  },
  supergroup: {
    name: 'dfs.permissions.superusergroup',
    aliases: ['dfs.permissions.supergroup'],
    type: text,
    default: 'supergroup',
    meaning: "The root directory's group. Its members are superusers, like the cluster's owner.",
  },
  userGroups: {
    name: 'hadoop.user.group.static.mapping.overrides',
    type: listsByName,
    default: '',
    meaning: "Users' groups, as alice=staff,eng;bob=staff. Other users have those of the NameNode's /etc/group.",
  },
  trashIntervalMs: {
    name: 'fs.trash.interval',
    type: duration('m'),
    default: '1d',
    meaning: 'How long removed files stay in the trash. 0 turns the trash off.',
  },
  advertisedHdfsAddress: {
    name: 'howdah.gateway.hdfs.advertised-address',
    type: addressOrNone,
    default: '',
    meaning: 'Where hdfs:// clients are sent for blocks, if a forwarded port has another address than the gateway.',
  },
  clientPatienceMs: {
    name: 'howdah.client.patience',
    type: duration('s'),
    default: '60s',
    meaning: 'How long a file-system call waits for a daemon that is down or starting.',
  },
  dataNodeTimeoutMs: {
    name: 'howdah.client.datanode.timeout',
    type: duration('s'),
    default: '4s',
    meaning: 'How long a reader waits for a silent DataNode before it tries another. Writers wait four times as long.',
  },
  localReads: {
    name: 'dfs.client.read.shortcircuit',
    type: flag,
    default: 'true',
    meaning: "Whether a reader that may open a replica's files reads them itself.",
  },
  leaseSoftLimitMs: {
    name: 'howdah.lease.soft-limit',
    type: duration('s'),
    default: '60s',
    meaning: 'How long a writer must be silent before another may take its file over.',
  },
  leaseHardLimitMs: {
    name: 'dfs.namenode.lease-hard-limit-sec',
    type: duration('s'),
    default: '20m',
    meaning: 'How long a writer must be silent before the NameNode closes its files.',
  },
  heartbeatIntervalMs: {
    name: 'dfs.heartbeat.interval',
    type: duration('s'),
    default: '1s',
    meaning: 'How often a DataNode checks its disks and tells the NameNode that it is alive.',
  },
  dataNodeDeadAfterMs: {
    name: 'howdah.datanode.dead-after',
    type: duration('s'),
    default: '30s',
    meaning: 'How long a DataNode must be silent before its blocks are copied elsewhere.',
  },
  maxCopiesPerNode: {
    name: 'dfs.namenode.replication.max-streams',
    type: integer(1, 1000),
    default: '4',
    meaning: 'How many copies for repair or balancing a DataNode takes part in at once.',
  },
  racks: {
    name: 'howdah.racks',
    type: listsByName,
    default: '',
    meaning: 'The hosts of each rack, as /east=a,b;/west=c. Other hosts are in /default-rack.',
  },
  dataDirectories: {
    name: 'dfs.datanode.data.dir',
    aliases: ['dfs.data.dir'],
    type: absolutePaths,
    default: '',
    meaning: "One directory on each disk that is to hold blocks. By default they go in the DataNode's own directory.",
  },
  dataNodeReservedBytes: {
    name: 'dfs.datanode.du.reserved',
    type: size(0),
    default: '512m',
    meaning: 'The space that blocks leave free on each disk.',
  },
  nameNodeReservedBytes: {
    name: 'dfs.namenode.resource.du.reserved',
    type: size(0),
    default: '100m',
    meaning: "With less than this free on the NameNode's disk, files can be read and removed but not written.",
  },
  jobTrackerReservedBytes: {
    name: 'howdah.jobtracker.du.reserved',
    type: size(0),
    default: '100m',
    meaning: "With less than this free on the JobTracker's disk, jobs go on but new ones are refused.",
  },
  scrubPeriodMs: {
    name: 'dfs.datanode.scan.period.hours',
    type: duration('h'),
    default: '7d',
    meaning: 'How often each replica is checked against its checksums. 0 turns that off.',
  },
  scrubBytesPerSecond: {
    name: 'dfs.block.scanner.volume.bytes.per.second',
    type: size(KIB),
    default: '16m',
    meaning: 'How fast that check reads each disk.',
  },
  checkpointPeriodMs: {
    name: 'dfs.namenode.checkpoint.period',
    aliases: ['fs.checkpoint.period'],
    type: duration('s'),
    default: '6h',
    meaning: 'How often the SecondaryNameNode keeps a dated checkpoint.',
  },
  checkpointsRetained: {
    name: 'dfs.namenode.num.checkpoints.retained',
    type: integer(1, 1000),
    default: '4',
    meaning: 'How many dated checkpoints it keeps.',
  },
} satisfies Record<string, Setting<unknown>>;
