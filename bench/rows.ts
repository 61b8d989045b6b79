import type { Purpose } from './contender.ts';
import { digestBytes, digestLinesInAnyOrder, type Chunks } from './digest.ts';
import { callerPaths, CALLERS } from './inputs/caller-paths.ts';
import type { Input } from './inputs/input.ts';
import { digestListing, listedFile } from './inputs/listed-file.ts';
import { oneLine } from './inputs/one-line.ts';
import { randomBytes, smallFiles } from './inputs/random-bytes.ts';
import { randomLines } from './inputs/random-lines.ts';
import { ratings } from './inputs/ratings.ts';
import { zipfText } from './inputs/zipf-text.ts';
import type { PeerName } from './peers/index.ts';
import { MIB } from './support/machine.ts';
import { tlsRows } from './tls-rows.ts';

/** How many times faster than each peer Howdah is to be. A peer's time is that of its fastest contender. */
export type Speedups = Partial<Record<PeerName, number>>;

export interface Row extends Purpose {
  readonly name: string;
  readonly title: string;
  readonly input: (scale: number) => Promise<Input>;
  readonly digest: (output: Chunks) => Promise<string>;
  readonly peers: readonly PeerName[];
  /** Missing one of these fails the run. */
  readonly floors: Speedups;
  readonly targets: Speedups;
}

const largeFile = (scale: number): Promise<Input> => randomBytes(Math.ceil(512 * MIB * scale));

const OWN_CLIENT_ROWS: readonly Row[] = [
  {
    name: 'wordcount',
    title: 'word count over 500,000 Zipf words',
    task: 'wordcount',
    input: (scale) => zipfText(Math.ceil(512 * MIB * scale)),
    digest: digestLinesInAnyOrder,
    peers: ['hadoop', 'spark', 'duckdb'],
    floors: { hadoop: 5, spark: 1 },
    targets: { hadoop: 8, spark: 2 },
  },
  {
    name: 'sort',
    title: 'total-order sort of 100-byte lines',
    task: 'sort',
    input: (scale) => randomLines(Math.ceil(10_000_000 * scale)),
    digest: digestBytes,
    peers: ['hadoop', 'spark', 'duckdb', 'gnu-sort'],
    floors: { hadoop: 4, spark: 1 },
    targets: { spark: 2, duckdb: 1, 'gnu-sort': 1 },
  },
  {
    name: 'streaming',
    title: 'Streaming word count, mawk on both sides, no combiner',
    task: 'streaming',
    input: (scale) => zipfText(Math.ceil(128 * MIB * scale)),
    digest: digestLinesInAnyOrder,
    peers: ['hadoop', 'pipeline'],
    floors: { pipeline: 1 },
    targets: { hadoop: 7, pipeline: 2 },
  },
  {
    name: 'one-line',
    title: 'word count over one line',
    task: 'wordcount',
    input: oneLine,
    digest: digestLinesInAnyOrder,
    peers: ['hadoop'],
    floors: { hadoop: 4 },
    targets: { hadoop: 6 },
  },
  {
    name: 'one-line-streaming',
    title: 'Streaming word count over one line',
    task: 'streaming',
    input: oneLine,
    digest: digestLinesInAnyOrder,
    peers: ['hadoop'],
    floors: { hadoop: 4 },
    targets: { hadoop: 6 },
  },
  {
    name: 'jar-one-line',
    title: "Apache's Java word count over one line, beside YARN",
    task: 'jar',
    input: oneLine,
    digest: digestLinesInAnyOrder,
    peers: ['hadoop'],
    floors: {},
    targets: { hadoop: 4 },
  },
  {
    name: 'jar',
    title: "Apache's Java word count over 500,000 Zipf words, beside YARN",
    task: 'jar',
    input: (scale) => zipfText(Math.ceil(512 * MIB * scale)),
    digest: digestLinesInAnyOrder,
    peers: ['hadoop'],
    floors: {},
    targets: { hadoop: 1.3 },
  },
  {
    name: 'ls',
    title: 'fs -ls /',
    task: 'ls',
    input: listedFile,
    digest: digestListing,
    peers: ['hadoop'],
    floors: {},
    targets: { hadoop: 6 },
  },
  {
    name: 'put',
    title: 'fs -put, one replica',
    task: 'put',
    input: largeFile,
    digest: digestBytes,
    peers: ['hadoop'],
    floors: {},
    targets: { hadoop: 2 },
  },
  {
    name: 'put-3',
    title: 'fs -put, three replicas on three DataNodes',
    task: 'put',
    dataNodes: 3,
    input: largeFile,
    digest: digestBytes,
    peers: ['hadoop'],
    floors: {},
    targets: { hadoop: 2 },
  },
  {
    name: 'cat',
    title: 'fs -cat into a local file',
    task: 'cat',
    input: largeFile,
    digest: digestBytes,
    peers: ['hadoop'],
    floors: {},
    targets: { hadoop: 3 },
  },
  {
    name: 'put-small',
    title: 'fs -put of a directory of 4 KiB files',
    task: 'put-tree',
    input: (scale) => smallFiles(Math.ceil(2000 * scale)),
    digest: digestBytes,
    peers: ['hadoop'],
    floors: {},
    targets: { hadoop: 10 },
  },
  {
    name: 'metadata',
    title: `create, stat, rename, list and delete from ${CALLERS} callers`,
    task: 'metadata',
    input: (scale) => callerPaths(Math.ceil(100 * scale)),
    digest: digestLinesInAnyOrder,
    peers: ['hadoop'],
    floors: {},
    targets: { hadoop: 2 },
  },
  {
    name: 'mrjob',
    title: 'a count of ratings through mrjob -r hadoop',
    task: 'ratings',
    input: (scale) => ratings(Math.ceil(100_000 * scale)),
    digest: digestLinesInAnyOrder,
    peers: ['hadoop'],
    floors: {},
    targets: { hadoop: 8 },
  },
];

/** The same work by Apache's Java client on both sides, which reaches Howdah through the gateway. */
const GATEWAY_ROWS = OWN_CLIENT_ROWS.filter(({ name }) => ['put', 'cat', 'metadata'].includes(name)).map(
  (row): Row => ({
    ...row,
    name: `gateway-${row.name}`,
    title: `${row.title}, by the stock Java client`,
    stockClient: true,
    targets: { hadoop: 1 },
  }),
);

export const ROWS: readonly Row[] = [...OWN_CLIENT_ROWS, ...GATEWAY_ROWS, ...tlsRows(OWN_CLIENT_ROWS)];
