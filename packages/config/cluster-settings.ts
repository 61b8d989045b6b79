import { isIP } from 'node:net';
import { duration, integer, oneOf, text, type Setting, type SettingType } from './setting.ts';

const port = integer(1, 65_535);

function listOf<T>(expected: string, parse: (entry: string) => T | undefined): SettingType<T[]> {
  return {
    expected,
    parse(value) {
      const entries = value
        .split(/[\s,]+/)
        .filter(Boolean)
        .map(parse);
      return entries.includes(undefined) ? undefined : (entries as T[]);
    },
  };
}

const networks = listOf('networks like 10.0.0.0/24 or single addresses, separated by commas', (entry) => {
  const [, address = '', given] = /^([^/]+)(?:\/(\d+))?$/.exec(entry) ?? [];
  const [family, bits] = isIP(address) === 6 ? (['ipv6', 128] as const) : (['ipv4', 32] as const);
  const prefix = Number(given ?? bits);
  return isIP(address) !== 0 && prefix <= bits ? { address, prefix, family } : undefined;
});

/** A DNS name or an IP address. */
const hostAddress: SettingType<string> = {
  expected: 'a host name or an IP address, with no port',
  parse: (value) => (isIP(value) !== 0 || /^[a-z\d][\w.-]{0,252}$/i.test(value) ? value.toLowerCase() : undefined),
};

const ipAddressOrNone: SettingType<string> = {
  expected: 'an IP address',
  parse: (value) => (value.trim() === '' || isIP(value.trim()) !== 0 ? value.trim() : undefined),
};

export const CLUSTER_SETTINGS = {
  logLevel: {
    name: 'howdah.log.level',
    type: oneOf('error', 'warn', 'info', 'debug'),
    default: 'info',
    meaning: 'How much the daemons log: error, warn, info or debug.',
  },
  startTimeoutMs: {
    name: 'howdah.start.timeout',
    type: duration('s'),
    default: '90s',
    meaning: 'How long `howdah start` waits for the daemons to get ready.',
  },
  namenodePort: {
    name: 'howdah.namenode.port',
    type: port,
    default: '8920',
    meaning: "The NameNode's gRPC port.",
  },
  jobtrackerPort: {
    name: 'howdah.jobtracker.port',
    type: port,
    default: '8921',
    meaning: "The JobTracker's gRPC port.",
  },
  firstHostPort: {
    name: 'howdah.host.first-port',
    type: port,
    default: '8922',
    meaning:
      "After `howdah init`, the SecondaryNameNode's gRPC port. The Gateway's, DataNode's and TaskTracker's follow it.",
  },
  bindAddress: {
    name: 'howdah.bind.address',
    type: ipAddressOrNone,
    default: '',
    meaning:
      'After `howdah init`, the one address to listen on. By default all, unless the advertised one is loopback.',
  },
  certificateLifetimeMs: {
    name: 'howdah.certificate.lifetime',
    type: duration('d'),
    default: '7d',
    meaning: "How long a daemon's certificate is valid. It is renewed after a third of that.",
  },
  drainTimeoutMs: {
    name: 'howdah.drain.timeout',
    type: duration('s'),
    default: '30s',
    meaning:
      'After `howdah init`, how long a stopping TaskTracker waits for its tasks, and a DataNode for its streams.',
  },
  gatewayNames: {
    name: 'howdah.gateway.names',
    type: listOf('host names or IP addresses, separated by commas', (entry) => hostAddress.parse(entry)),
    default: '',
    meaning: 'More names that the gateway answers to, and has in its certificate.',
  },
  plainNetworks: {
    name: 'howdah.gateway.plain.networks',
    type: networks,
    default: '',
    meaning: "After `howdah init`, the networks from which the masters' gateway may be used without TLS.",
  },
  plainUser: {
    name: 'howdah.gateway.plain.user',
    type: text,
    default: '',
    meaning: 'The ordinary user that hdfs:// clients on those networks act as. Without one, they need a token.',
  },
  defaultFileSystem: {
    name: 'fs.defaultFS',
    aliases: ['fs.default.name'],
    type: text,
    default: 'hdfs://localhost:9000',
    meaning: 'The address of the cluster in hdfs:// URIs. With file:/// a plain path names a local file.',
  },
  webAddress: {
    name: 'dfs.namenode.http-address',
    aliases: ['dfs.http.address'],
    type: text,
    default: 'localhost:9870',
    meaning: 'The address of the web interface. Only its port counts.',
  },
  checksumMode: {
    name: 'dfs.checksum.combine.mode',
    type: oneOf('MD5MD5CRC', 'COMPOSITE_CRC'),
    default: 'MD5MD5CRC',
    meaning: 'What `fs -checksum` prints. Only COMPOSITE_CRC is the same for every block size.',
  },
  safeDeleteLimit: {
    name: 'hadoop.shell.safely.delete.limit.num.files',
    type: integer(0),
    default: '100',
    meaning: '`fs -rm -safely` asks before it deletes more files than this for good. With 0 it never asks.',
  },
  storageRoot: {
    name: 'hadoop.tmp.dir',
    type: text,
    default: '',
    meaning: 'Where daemons keep their data unless a setting of their own says otherwise. By default, in the home.',
  },
  namenodeDirectory: {
    name: 'dfs.namenode.name.dir',
    aliases: ['dfs.name.dir'],
    type: text,
    default: '',
    meaning: 'Where the NameNode keeps the namespace.',
  },
  secondaryDirectory: {
    name: 'dfs.namenode.checkpoint.dir',
    aliases: ['fs.checkpoint.dir'],
    type: text,
    default: '',
    meaning: 'Where the SecondaryNameNode keeps its copy of the namespace.',
  },
  tasktrackerDirectory: {
    name: 'mapreduce.cluster.local.dir',
    aliases: ['mapred.local.dir', 'yarn.nodemanager.local-dirs'],
    type: text,
    default: '',
    meaning: 'Where TaskTrackers keep shipped files and map output.',
  },
} satisfies Record<string, Setting<unknown>>;
