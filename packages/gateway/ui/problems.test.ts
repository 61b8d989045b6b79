import { expect, test } from 'vitest';
import { HowdahError } from '#base';
import { problemsOf } from './problems.ts';

const node = (host, more = {}) => ({ location: { host }, live: true, service: 'IN_SERVICE', failedDisks: [], ...more });
const down = (name, host) => ({ name, host, ready: false, reason: 'not running' });
const outage = new HowdahError('UNAVAILABLE', 'Cannot reach it.');
const storage = (more = {}) => ({ space: { capacity: 100, remaining: 50 }, nodes: [node('a')], ...more });

test.each([
  { story: 'nothing', titles: [] },
  {
    story: 'a master that is down, but not those that wait for it',
    storage: outage,
    daemons: [down('NameNode', 'm'), down('DataNode', 'a'), down('TaskTracker', 'a')],
    titles: ['The NameNode does not answer', 'The TaskTracker of a is not working'],
  },
  {
    story: 'the worst first',
    storage: storage({ underReplicatedBlocks: 1, space: { capacity: 100, remaining: 1 } }),
    work: { trackers: [] },
    titles: ['No TaskTracker is connected', 'Too few copies of 1 block', 'Storage is nearly full'],
  },
  {
    story: 'lost data',
    storage: storage({ safeMode: 'By hand.', missingBlocks: 2, nodes: [node('a', { failedDisks: ['EIO'] })] }),
    titles: ['The file system is read-only', '2 blocks cannot be read', 'A disk of a has failed'],
  },
  {
    story: 'a dead host once, and a retired one not at all',
    storage: storage({ nodes: [node('a'), node('c', { live: false, service: 'DECOMMISSIONED' })] }),
    daemons: [down('DataNode', 'b'), down('TaskTracker', 'b'), down('DataNode', 'c')],
    titles: ['The DataNode and the TaskTracker of b are not working'],
  },
])('the diagnosis names $story', ({ titles, ...findings }) => {
  const problems = problemsOf({ storage: storage(), work: { trackers: [{}] }, daemons: [], ...findings });
  expect(problems.map(({ title }) => title)).toEqual(titles);
});
