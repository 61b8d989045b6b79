import { expect, test } from 'vitest';
import { asForeignJob } from './foreign-classes.ts';

const inspect = (options: string) => asForeignJob(`-input a b -output out ${options}`.split(' '));

test.each([
  '-mapper cat -reducer NONE',
  '-mapper Mapper.R -reducer Count',
  '-mapper org.apache.hadoop.mapred.lib.IdentityMapper -reducer aggregate -libjars x.jar',
  '-inputformat org.apache.hadoop.mapred.KeyValueTextInputFormat -inputreader StreamXmlRecord,begin=a,end=b',
  '-D mapred.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator',
  '-D mapreduce.map.output.key.class=org.apache.hadoop.io.Text -D my.class=first',
])('%s needs no Java', (options) => {
  expect(inspect(options)).toBeUndefined();
});

test.each([
  ['-outputformat a.Mine', 'a.Mine'],
  ['-reducer Count -libjars x.jar', 'Count'],
  ['-mapper org.apache.hadoop.mapred.lib.RegexMapper', 'org.apache.hadoop.mapred.lib.RegexMapper'],
  ['-D mapred.output.key.comparator.class=a.Mine', 'a.Mine'],
  ['-D mapreduce.job.output.group.comparator.class=a.Mine', 'a.Mine'],
  ['-D mapred.output.compression.codec=a.Lzo', 'a.Lzo'],
])('%s needs Java', (options, className) => {
  expect(inspect(options)?.className).toBe(className);
});

test("Apache's jar gets generic options first, and each only once", () => {
  expect(inspect('-files f -lazyOutput -partitioner a.Mine -files g -jobconf k=v')?.args?.join(' ')).toBe(
    '-D k=v -files f,g -input a -input b -output out -lazyOutput -partitioner a.Mine',
  );
  expect(inspect('-partitioner a.Mine --overwrite')).toEqual({ className: 'a.Mine', args: undefined });
});
