import { expect, test } from 'vitest';
import { GIB } from '#base';
import { divide } from './copy-job.ts';

const sizes = (gibibytes: number[], maps?: number) =>
  divide(
    gibibytes.map((size) => ({ length: size * GIB })),
    maps,
  ).map((share) => share.map(({ length }) => length / GIB));

test('tasks get about the same number of bytes', () => {
  expect(sizes([1, 1, 6, 2, 2], 2)).toEqual([[6], [2, 2, 1, 1]]);
});

test('no task is idle, and a small copy needs only one', () => {
  expect(sizes([1, 1], 5)).toHaveLength(2);
  expect(sizes([0, 0, 0])).toHaveLength(1);
  expect(sizes(Array(50).fill(1))).toHaveLength(20);
});
