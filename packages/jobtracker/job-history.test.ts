import { expect, test } from 'vitest';
import { JobHistory } from './job-history.ts';

test('a Java job may take an id that was given out, even before a restart, but only once', () => {
  const history = new JobHistory('', 10, 1000);
  const id = history.newId(1500);
  const restarted = new JobHistory('', 10, 2000);
  for (const each of [history, restarted]) expect(each.isReserved(id)).toBe(true);
  for (const other of ['job_1500_0002', 'job_1600_0001', 'job_01500_0001', '../job_1500_0001'])
    expect(history.isReserved(other), other).toBe(false);

  restarted.put({ status: { id, user: 'ada' }, requestId: 'r' });
  expect(restarted.isReserved(id)).toBe(false);
  expect(restarted.newId(2100)).toBe('job_2100_0001');
});
