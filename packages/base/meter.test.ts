import { expect, test } from 'vitest';
import { ManualClock } from './clock.ts';
import { Meter } from './meter.ts';

test('a meter sums each interval, and forgets what is over an hour old', () => {
  const clock = new ManualClock();
  const meter = new Meter(clock);
  meter.add(3);
  meter.add(4);
  clock.advance(10_000);
  meter.add(5);
  expect(meter.read().bytes.slice(-4)).toEqual([0, 7, 0, 5]);
  clock.advance(3_590_000);
  expect(meter.read().bytes.filter(Boolean)).toEqual([5]);
  clock.advance(36_000_000);
  expect(meter.read().bytes).toEqual(Array.from({ length: 720 }, () => 0));
});
