import { expect, test } from 'vitest';
import { AccountPool } from './account-pool.ts';

function poolOf(uids: number[], broken: number[] = []) {
  const steps: string[] = [];
  const pool = new AccountPool(uids, (uid) => ({
    uid,
    async prepare() {
      if (broken.includes(uid)) throw new Error('It could not be cleansed.');
      steps.push(`prepare ${uid}`);
    },
  }));
  const forget = async (user: string) => void steps.push(`forget ${user}`);
  return { pool, steps, uidOf: async (user: string, id: string) => (await pool.acquire({ id, user }, forget)).uid };
}

test('a user keeps one account, and no two users have the same', async () => {
  const { pool, steps, uidOf } = poolOf([1, 2]);
  expect(await Promise.all([uidOf('ann', 'a1'), uidOf('bob', 'b1'), uidOf('ann', 'a2')])).toEqual([1, 2, 1]);
  pool.release('a1');
  await expect(uidOf('cat', 'c1')).rejects.toThrow("All 2 task accounts of this host are taken by other users' jobs");
  expect(steps).toEqual(['prepare 1', 'prepare 2']);
});

test('the account that has been idle longest changes hands, once its last user is forgotten', async () => {
  const { pool, steps, uidOf } = poolOf([1, 2]);
  for (const user of ['ann', 'bob', 'ann']) {
    await uidOf(user, 'job');
    pool.release('job');
  }
  expect(await uidOf('cat', 'job')).toBe(2);
  expect(steps.slice(2)).toEqual(['forget bob', 'prepare 2']);
});

test('an account that could not be cleansed is never lent', async () => {
  const { uidOf } = poolOf([1, 2], [1]);
  await expect(uidOf('ann', 'a1')).rejects.toThrow('cleansed');
  expect(await uidOf('ann', 'a1')).toBe(2);
  await expect(uidOf('bob', 'b1')).rejects.toThrow('are taken');
});
