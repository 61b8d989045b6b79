import assert from 'node:assert/strict';
import { ManualClock } from '#base';
import { Settings } from '#config';
import { failure } from '#engine';
import { Scheduler } from '../../packages/jobtracker/core/scheduler.ts';
import { endOf, helloOf } from './job-fixtures.ts';
import { seededRandom } from './random.ts';

const TICK_MS = 200;

/**
 * The real scheduler among simulated trackers, a simulated disk and a simulated file system. It checks the scheduler's
 * promises as it goes. The same seed replays the same story.
 */
export class JobWorld {
  clock = new ManualClock();
  /** The chance that an attempt fails, and that a map gives different output than before. */
  odds = { failure: 0, differentOutput: 0, straggler: 0 };
  jobs = new Map();
  hosts = [];
  /** What has reached the JobTracker's disk, and the saves still on their way. */
  disk = { records: new Map(), tasks: new Map(), unsynced: [] };
  launches = new Map();
  /** For each attempt that really finished, the digest that it wrote or the digests that it read. */
  finished = new Map();
  commits = new Map();
  /** What each Java attempt that has asked for its grant will do with it. */
  #awaitingGrant = new Map();
  #events = new Map();
  #epoch = 0;
  #trackers = 0;

  constructor(seed, { hosts, slots, properties = {} }) {
    this.random = seededRandom(seed);
    this.settings = new Settings(properties);
    this.scheduler = new Scheduler(this.clock, this.settings);
    for (let i = 0; i < hosts; i++) {
      this.hosts.push({ name: `host-${i}`, slots });
      this.restartTracker(this.hosts[i]);
    }
  }

  submit(job) {
    this.jobs.set(job.id, job);
    this.disk.records.set(job.id, job.record);
    this.#perform(this.scheduler.jobSubmitted(job.record, job.spec));
  }

  kill(jobId) {
    this.#perform(this.scheduler.jobKilled(jobId, 'the test'));
  }

  get allEnded() {
    return [...this.disk.records.values()].every(({ phase }) => phase === 'ended');
  }

  run(ms) {
    for (let elapsed = 0; elapsed < ms; elapsed += 10) {
      this.clock.advance(10);
      const nowMs = this.clock.monotonicMs();
      for (const action of this.#events.get(nowMs) ?? []) action();
      this.#events.delete(nowMs);
      if (nowMs % TICK_MS !== 0) continue;
      if (nowMs % 1000 === 0)
        for (const host of this.hosts) this.#report(host, { heartbeat: { scratchBytesByJob: {} } });
      this.#perform(this.scheduler.tick());
      if (this.random.chance(0.5)) this.#sync();
    }
  }

  /** Its attempts and its map output go with it. */
  restartTracker(host, downMs = 0) {
    if (host.id) this.#perform(this.scheduler.trackerLeft(host.id));
    Object.assign(host, { id: `tracker-${this.#trackers++}`, outputs: new Set(), frozenUntilMs: 0 });
    this.#reconnect(host, downMs);
  }

  /** It goes on afterwards as if nothing had happened, and what it then reports is late. */
  freezeTracker(host, ms) {
    host.frozenUntilMs = Math.max(host.frozenUntilMs, this.clock.monotonicMs() + ms);
  }

  /** Some of the saves that had not been synced are lost. */
  restartJobTracker() {
    this.disk.unsynced.length = this.random.below(this.disk.unsynced.length + 1);
    this.#sync();
    this.#epoch++;
    for (const { output } of this.jobs.values()) output?.unfenced.splice(0);
    this.scheduler = new Scheduler(this.clock, this.settings);
    for (const host of this.hosts) this.#reconnect(host, this.random.below(500));
    for (const [id, record] of this.disk.records) {
      if (record.phase !== 'ended') this.#perform(this.scheduler.jobRestored(record, this.jobs.get(id).spec));
    }
  }

  #reconnect(host, afterMs) {
    const link = (host.link = { open: false, running: new Set() });
    this.#onHost(host, afterMs, () => {
      link.open = true;
      this.#perform(this.scheduler.trackerJoined(helloOf(host.id, host.name, host.slots)));
    });
  }

  #after(ms, action) {
    const dueMs = this.clock.monotonicMs() + 10 * (1 + Math.floor(ms / 10));
    this.#events.set(dueMs, [...(this.#events.get(dueMs) ?? []), action]);
  }

  #onHost(host, ms, action, link = host.link) {
    this.#after(ms, () => {
      const frozenMs = host.frozenUntilMs - this.clock.monotonicMs();
      if (frozenMs > 0) this.#onHost(host, frozenMs, action, link);
      else if (host.link === link) action();
    });
  }

  #inJobTracker(action) {
    const epoch = this.#epoch;
    this.#after(this.random.below(100), () => {
      if (epoch !== this.#epoch) return;
      this.#sync();
      action();
    });
  }

  #report(host, report) {
    if (host.link.open && host.frozenUntilMs <= this.clock.monotonicMs())
      this.#perform(this.scheduler.trackerReported(host.id, report));
  }

  #sync() {
    for (const save of this.disk.unsynced.splice(0)) {
      if (save.kind === 'saveJob') this.disk.records.set(save.record.status.id, save.record);
      else if (save.result) this.disk.tasks.set(save.taskId, save.result);
      else this.disk.tasks.delete(save.taskId);
    }
  }

  #perform(effects) {
    for (const effect of effects) {
      const { kind, jobId, step } = effect;
      const host = effect.trackerId && this.hosts.find(({ id }) => id === effect.trackerId);
      if (kind === 'saveJob' || kind === 'saveTask') this.disk.unsynced.push(JSON.parse(JSON.stringify(effect)));
      const output = this.jobs.get(jobId)?.output;
      if (kind === 'fenceAttempt') output?.unfenced.push(effect.attemptId);
      if (kind === 'grantCommit')
        this.#inJobTracker(() => {
          output.finishFencing();
          this.#awaitingGrant.get(effect.attemptId)();
        });
      if (kind === 'launch') this.#launch(host, effect.assignment);
      if (kind === 'killAttempt' && host)
        this.#endAttempt(host, effect.attemptId, 50, () => ({ failure: failure('MACHINE', 'Killed.') }));
      if (kind === 'dropTracker') this.#reconnect(host, 100);
      if (kind === 'prepare')
        this.#inJobTracker(() => {
          output?.closeRunsBefore(effect.restarts);
          this.#perform(this.scheduler.stepPrepared(jobId, this.jobs.get(jobId).plans[step], this.disk.tasks));
        });
      if (kind === 'commit') this.#inJobTracker(() => this.#commit(effect));
      if (kind === 'cleanUp') this.#inJobTracker(() => this.#perform(this.scheduler.cleanedUp(jobId)));
    }
  }

  #launch(host, assignment) {
    const { attemptId, kind, mapOutputs } = assignment;
    assert(!this.launches.has(attemptId), `${attemptId} was launched twice`);
    assert(host.link.running.add(attemptId).size <= host.slots, `${host.name} was given more than its slots`);
    this.launches.set(attemptId, { ...assignment, host: host.name });
    const durationMs = this.random.chance(this.odds.straggler) ? 60_000 : 1000 + this.random.below(2000);
    const work = () => {
      if (this.random.chance(this.odds.failure)) return { failure: failure('MACHINE', 'The disk failed.') };
      const canFetch = (output) =>
        this.hosts.some(
          ({ outputs, frozenUntilMs }) => outputs.has(output) && frozenUntilMs <= this.clock.monotonicMs(),
        );
      const lostMapAttempts = mapOutputs.map((output) => output.attemptId).filter((output) => !canFetch(output));
      return lostMapAttempts.length > 0 ? { failure: failure('FETCH', 'Gone.', { lostMapAttempts }) } : undefined;
    };
    const finish = () => {
      const outputDigest = kind === 'MAP' && this.random.chance(this.odds.differentOutput) ? this.finished.size + 2 : 1;
      this.finished.set(attemptId, {
        outputDigest,
        read: mapOutputs.map((output) => this.finished.get(output.attemptId).outputDigest),
      });
      host.outputs.add(attemptId);
      return { outputDigest, counters: [{ group: 'Test', name: kind, value: 1 }] };
    };
    if (!this.jobs.get(assignment.jobId).output || kind === 'SETUP')
      return this.#endAttempt(host, attemptId, durationMs, () => work() ?? finish());
    this.#onHost(host, durationMs, () => {
      const fault = work();
      if (fault) this.#endAttempt(host, attemptId, 0, () => fault);
      else if (host.link.running.has(attemptId)) this.#commitItself(host, assignment, finish);
    });
  }

  #commitItself(host, assignment, finish) {
    const { attemptId, jobId } = assignment;
    const { output } = this.jobs.get(jobId);
    const { link } = host;
    const end = (outcome) => host.link === link && this.#endAttempt(host, attemptId, 0, outcome);
    const crash = () => end(() => ({ failure: failure('MACHINE', 'It crashed while committing.') }));
    this.#awaitingGrant.set(attemptId, () => {
      const [begin, complete] = output.stepsOf(assignment, (id) => this.finished.has(id));
      this.#after(this.random.below(500), () => {
        if (!begin() || this.random.chance(this.odds.failure)) return crash();
        this.#after(this.random.below(3000), () => (complete() ? end(finish) : crash()));
      });
    });
    this.#report(host, { grantRequest: { attemptId, repeatable: output.repeatable } });
  }

  #endAttempt(host, attemptId, afterMs, outcome) {
    this.#onHost(host, afterMs, () => {
      if (!host.link.running.delete(attemptId)) return;
      const report = endOf(attemptId, outcome());
      this.#report(host, report);
      if (this.random.chance(0.1)) this.#report(host, report);
    });
  }

  #commit({ jobId, step, winners }) {
    this.checkWinners(jobId, step, winners);
    // The JobTracker may die between moving the files and hearing that they have moved.
    this.#inJobTracker(() => this.#perform(this.scheduler.stepCommitted(jobId)));
  }

  checkWinners(jobId, step, winners) {
    const attemptIds = winners.writers;
    const { maps, reducers } = this.jobs.get(jobId).plans[step];
    const launches = attemptIds.map((attemptId) => this.launches.get(attemptId));
    const expected = Array.from({ length: reducers || maps.length }, (_, index) => [
      jobId,
      step,
      reducers ? 'REDUCE' : 'MAP',
      index,
    ]);
    assert.deepEqual(
      launches.map((each) => [each.jobId, each.step, each.kind, each.index]),
      expected,
      'one commit for each task',
    );
    assert(
      attemptIds.every((attemptId) => this.finished.has(attemptId)),
      'an unfinished attempt was committed',
    );
    for (const { attemptId, mapOutputs } of reducers ? launches : []) {
      assert.deepEqual(
        mapOutputs.map((output) => this.launches.get(output.attemptId).index),
        [...maps.keys()],
        'each map once, in order',
      );
      assert.deepEqual(
        this.finished.get(attemptId).read,
        this.finished.get(attemptIds[0]).read,
        'reducers mixed two outputs of a map',
      );
    }
    const key = `${jobId}/${step}`;
    assert.deepEqual(this.commits.get(key) ?? winners, winners, 'a repeated commit chose other attempts');
    this.commits.set(key, winners);
  }
}
