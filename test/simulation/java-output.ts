import assert from 'node:assert/strict';

const runOf = (attemptId) => Math.floor(Number(attemptId.split('_').at(-1)) / 1000);

/**
 * What a Java job's OutputCommitter does to the file system, under algorithm 1. Only a fence stops an attempt that has
 * its grant: it goes on whatever becomes of its tracker or of the JobTracker.
 */
export class JavaOutput {
  /** Fences that have been asked for, and have not reached the NameNode. */
  unfenced = [];
  /** The attempt whose files stand for each task. */
  committed = new Map();
  /** What commitJob found, once it has finished. */
  published;
  commitsBegun = 0;
  aborted = false;
  #fenced = new Set();
  #firstOpenRun = 0;
  #granted = [];

  constructor(repeatable) {
    this.repeatable = repeatable;
  }

  closeRunsBefore(run) {
    this.#firstOpenRun = Math.max(this.#firstOpenRun, run);
  }

  finishFencing() {
    for (const attemptId of this.unfenced.splice(0)) this.#fenced.add(attemptId);
  }

  /** The two halves of what the attempt does with its grant. A crash can come between them. */
  stepsOf({ attemptId, taskId, kind }, hasFinished) {
    const isForJob = kind === 'COMMIT' || kind === 'ABORT';
    if (!this.#isFenced(attemptId)) {
      const rivals = this.#granted.filter((other) => isForJob || other.taskId === taskId);
      const live = rivals.find((other) => !this.#isFenced(other.attemptId) && !hasFinished(other.attemptId));
      assert(!live, `${attemptId} was granted its commit while ${live?.attemptId} could still write`);
    }
    this.#granted.push({ attemptId, taskId });
    const steps = {
      COMMIT: [() => this.commitsBegun++, () => (this.published = new Map(this.committed))],
      ABORT: [() => undefined, () => (this.aborted = true)],
    }[kind] ?? [() => this.committed.delete(taskId), () => this.committed.set(taskId, attemptId)];
    return steps.map((step) => () => {
      if (this.#isFenced(attemptId)) return false;
      assert(isForJob || this.commitsBegun === 0, `${attemptId} moved files after commitJob had begun`);
      step();
      return true;
    });
  }

  #isFenced(attemptId) {
    return this.#fenced.has(attemptId) || runOf(attemptId) < this.#firstOpenRun;
  }
}
