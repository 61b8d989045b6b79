import { expect, test } from 'vitest';
import { judge, lanesByHost, partitionsOf } from './attempts.ts';

const attempt = (index, startedMs, finishedMs, more = {}) => ({
  kind: 'MAP',
  step: 0,
  host: 'a',
  state: 'DONE',
  locality: 'host',
  index,
  startedMs,
  finishedMs,
  ...more,
});

test('attempts are judged against the finished ones of their kind', () => {
  const judged = judge(
    [
      attempt(0, 0, 1000),
      attempt(1, 0, 1100, { locality: 'rack' }),
      attempt(2, 0, 10, { state: 'FAULTED' }),
      attempt(2, 10, 2500, { state: 'ACTIVE' }),
      attempt(0, 3000, 9000, { kind: 'REDUCE', locality: '' }),
    ],
    1,
  );
  const titlesOf = (trait) => judged.filter((each) => each[trait]).map(({ title }) => title);
  expect(titlesOf('isStraggler')).toEqual(['Map 2, try 2']);
  expect(titlesOf('isRetry')).toEqual(['Map 2, try 2']);
  expect(titlesOf('isFarFromData')).toEqual(['Map 1']);
});

test('a host gets a lane for each attempt that it ran at once', () => {
  const attempts = [attempt(0, 0, 5), attempt(1, 1, 9), attempt(2, 2, 3, { host: 'b' }), attempt(3, 5, 7)];
  const hosts = lanesByHost(judge(attempts, 1));
  expect(hosts.map(({ lanes }) => lanes.map((lane) => lane.map(({ index }) => index)))).toEqual([[[0, 3], [1]], [[2]]]);
});

test.each([
  { sizes: [10, 12, 9], isSkewed: false },
  { sizes: [10, 40, 0], isSkewed: true },
])('partitions of $sizes are skewed: $isSkewed', ({ sizes, isSkewed }) => {
  const reducers = sizes.map((inputBytes, index) => attempt(index, 0, 1, { kind: 'REDUCE', inputBytes }));
  // A reducer that ran twice has one partition.
  const [partitions] = partitionsOf([...reducers, reducers[1]]);
  expect(partitions).toMatchObject({ sizes: sizes.map((bytes) => ({ bytes })), largest: { index: 1 }, isSkewed });
});
