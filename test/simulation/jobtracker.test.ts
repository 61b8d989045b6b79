import { expect, test, vi } from 'vitest';
import { Task } from '../../packages/jobtracker/core/task.ts';
import { JavaOutput } from './java-output.ts';
import { jobOf, planOf } from './job-fixtures.ts';
import { JobWorld } from './job-world.ts';
import { seedsToTry } from './random.ts';

const PATIENT = { 'mapreduce.map.maxattempts': '100', 'mapreduce.reduce.maxattempts': '100' };
const counterOf = ({ counters }, name) => counters.find((counter) => counter.name === name)?.value ?? 0;

function runUntilAllEnd(world, limitMs) {
  for (let ms = 0; ms < limitMs && !world.allEnded; ms += 1000) world.run(1000);
  expect(world.allEnded, 'every job ends').toBe(true);
}

/** Submits what `newJob` makes, among every kind of fault, until all has ended. */
function storm(seed, newJob) {
  const world = new JobWorld(seed, {
    hosts: 1 + (seed % 5),
    slots: 2,
    properties: { 'howdah.jobtracker.user.running.jobs': '2' },
  });
  const { random } = world;
  world.odds = { failure: 0.1, differentOutput: 0.5, straggler: 0.03 };
  const killed = new Set();
  const randomPlan = () =>
    planOf(
      Array.from({ length: random.below(7) }, () => [random.pick(world.hosts).name]),
      random.below(5),
    );
  const submit = () =>
    world.submit(
      newJob(world.jobs.size + 1, randomPlan, { user: random.pick(['ada', 'bo']), properties: PATIENT }, random),
    );
  const kill = () => {
    const jobId = random.pick([...world.jobs.keys()]);
    killed.add(jobId);
    world.kill(jobId);
  };
  const restartTracker = () => world.restartTracker(random.pick(world.hosts), random.below(5000));
  const freezeTracker = () => world.freezeTracker(random.pick(world.hosts), random.below(20_000));
  const restartJobTracker = () => world.restartJobTracker();

  submit();
  for (let turn = 0; turn < 20; turn++) {
    world.run(random.below(6000));
    random.pick([
      submit,
      submit,
      restartTracker,
      restartTracker,
      freezeTracker,
      restartJobTracker,
      restartJobTracker,
      kill,
    ])();
  }
  runUntilAllEnd(world, 3_600_000);
  return { world, killed };
}

function eachSeed(count, story) {
  for (const seed of seedsToTry(count)) {
    try {
      story(seed);
    } catch (cause) {
      throw new Error(`Replay this with SEED=${seed}`, { cause });
    }
  }
}

function nativeStory(seed) {
  const { world, killed } = storm(seed, (number, randomPlan, options, random) =>
    jobOf(number, Array.from({ length: 1 + random.below(3) }, randomPlan), {
      ...options,
      totalOrder: random.chance(0.3),
    }),
  );
  for (const { id, plans } of world.jobs.values()) {
    const { status } = world.disk.records.get(id);
    expect(status.state).toBeOneOf(killed.has(id) ? ['SUCCEEDED', 'KILLED'] : ['SUCCEEDED']);
    expect(world.commits.has(`${id}/${plans.length - 1}`), 'output is published exactly if the job succeeds').toBe(
      status.state === 'SUCCEEDED',
    );
    if (status.state !== 'SUCCEEDED') continue;
    expect(counterOf(status, 'MAP'), 'each map is counted once').toBe(
      plans.reduce((sum, { maps }) => sum + maps.length, 0),
    );
    expect(counterOf(status, 'REDUCE')).toBe(plans.reduce((sum, { reducers }) => sum + reducers, 0));
  }
}

function javaStory(seed) {
  const { world, killed } = storm(seed, (number, randomPlan, options, random) => ({
    ...jobOf(number, [randomPlan()], { ...options, java: {} }),
    output: new JavaOutput(random.chance(0.5)),
  }));
  for (const { id, plans, output } of world.jobs.values()) {
    const { state, failure } = world.disk.records.get(id).status;
    const [{ maps, reducers }] = plans;
    if (!output.repeatable) expect(output.commitsBegun, 'an unrepeatable commitJob runs once').toBeLessThanOrEqual(1);
    if (state === 'SUCCEEDED') {
      expect(output.published.size, 'every task has its files in the output').toBe(maps.length + reducers);
      const winners = [...output.published].sort(([a], [b]) => a.localeCompare(b)).map(([, attemptId]) => attemptId);
      world.checkWinners(id, 0, { writers: reducers > 0 ? winners.slice(maps.length) : winners });
      expect(output.aborted).toBe(false);
      continue;
    }
    if (state === 'KILLED') expect([killed.has(id), output.commitsBegun]).toEqual([true, 0]);
    else expect([output.repeatable, failure.message]).toEqual([false, expect.stringContaining('cut short')]);
    const wasSetUp = [...world.launches.values()].some(({ jobId }) => jobId === id);
    if (wasSetUp && !output.aborted) expect(failure.advice).toContain('abortJob did not finish');
  }
}

const UNHURRIED = { timeout: 3_600_000 };

test('under faults, each task commits once, reducers agree on their input, and every job ends', UNHURRIED, () =>
  eachSeed(300, nativeStory),
);

test(
  "under faults, a Java job's attempts commit one at a time, and its output is whole if it succeeds",
  UNHURRIED,
  () => eachSeed(200, javaStory),
);

test('10,000 tasks on 200 trackers are nearly all data-local, at a steady cost for each', () => {
  const run = (tasks) => {
    const world = new JobWorld(1, { hosts: 200, slots: 2 });
    const replicas = () => Array.from({ length: 3 }, () => world.random.pick(world.hosts).name);
    const job = jobOf(1, [planOf(Array.from({ length: tasks }, replicas), 0)]);
    // Counting looks at tasks measures the scheduler's work without timing it.
    const looks = vi.spyOn(Task.prototype, 'isPending', 'get');
    world.run(100);
    world.submit(job);
    runUntilAllEnd(world, 600_000);
    const looksPerTask = looks.mock.calls.length / tasks;
    looks.mockRestore();
    return { looksPerTask, local: counterOf(world.disk.records.get(job.id).status, 'Data-local map tasks') / tasks };
  };
  const [small, large] = [run(1000), run(10_000)];
  expect(large.local).toBeGreaterThan(0.9);
  expect(large.looksPerTask).toBeLessThan(1.2 * small.looksPerTask);
});
