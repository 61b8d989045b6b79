import type { proto } from '#rpc';

/** Scripts ask for Hadoop's own counters by Java class and constant, not by the names that are printed. */
const GROUP_OF_CLASS = new Map([
  ['TaskCounter', 'Map-Reduce Framework'],
  ['Task$Counter', 'Map-Reduce Framework'],
  ['JobCounter', 'Job Counters'],
  ['JobInProgress$Counter', 'Job Counters'],
  ['FileSystemCounter', 'File System Counters'],
  ['FileInputFormatCounter', 'File Input Format Counters'],
  ['FileOutputFormatCounter', 'File Output Format Counters'],
]);

/** The constants that are not simply the printed name in capitals. */
const NAME_OF_CONSTANT = new Map([
  ['TOTAL_LAUNCHED_MAPS', 'Launched map tasks'],
  ['TOTAL_LAUNCHED_REDUCES', 'Launched reduce tasks'],
  ['NUM_FAILED_MAPS', 'Failed map tasks'],
  ['NUM_FAILED_REDUCES', 'Failed reduce tasks'],
  ['DATA_LOCAL_MAPS', 'Data-local map tasks'],
  ['RACK_LOCAL_MAPS', 'Rack-local map tasks'],
  ['HDFS_BYTES_READ', 'HDFS: Number of bytes read'],
  ['HDFS_BYTES_WRITTEN', 'HDFS: Number of bytes written'],
  ['FILE_BYTES_READ', 'FILE: Number of bytes read'],
  ['FILE_BYTES_WRITTEN', 'FILE: Number of bytes written'],
]);

/** A counter that nothing has counted is 0. */
export function counterValue(counters: readonly proto.Counter[], group: string, name: string): string {
  const builtIn = GROUP_OF_CLASS.get(/^org\.apache\.hadoop\.[\w.]+\.([\w$]+)$/.exec(group)?.[1] ?? '');
  const isWanted = (counter: proto.Counter): boolean =>
    builtIn === undefined
      ? counter.group === group && counter.name === name
      : counter.group === builtIn &&
        (counter.name === NAME_OF_CONSTANT.get(name) || counter.name.toUpperCase().replaceAll(' ', '_') === name);
  const found = counters.find(isWanted);
  return found?.long ?? String(found?.value ?? 0);
}
