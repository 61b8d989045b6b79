import type { proto } from '#rpc';

/**
 * queued → preparing → running → committing → (preparing, for the next step | ending) → ended.
 * Any phase before `committing` can also go to `ending`. A Java job that fails goes there by way of `aborting`.
 */
export type JobPhase = 'queued' | 'preparing' | 'running' | 'committing' | 'aborting' | 'ending' | 'ended';

/** What must be known of a job after a restart, besides its spec, its plan and its finished tasks. */
export interface JobRecord {
  /** As of the last change of phase. Once the job has ended, this is its history. */
  status: proto.JobStatus;
  requestId: string;
  phase: JobPhase;
  /** How often the JobTracker has restarted under the job. It keeps attempt ids unique. */
  restarts: number;
  /** Tasks are numbered on from one step to the next. */
  earlierTasks: Record<'SETUP' | 'MAP' | 'REDUCE', number>;
  earlierCounters: proto.Counter[];
  /** Set before a Java job's commitJob may begin. */
  commitJob?: 'repeatable' | 'unrepeatable';
  /** Decided on entering `aborting` or `ending`, and shown once the job has cleaned up. */
  outcome: 'SUCCEEDED' | 'FAILED' | 'KILLED' | undefined;
}

export const NO_PROGRESS: proto.PhaseProgress = { total: 0, running: 0, done: 0, fraction: 0 };

export function newJobRecord(
  identity: { id: string; user: string; requestId: string; submittedMs: number },
  spec: proto.JobSpec,
  plan: proto.StepPlan,
): JobRecord {
  const { requestId, ...shown } = identity;
  return {
    status: {
      ...shown,
      name: spec.name,
      output: spec.output,
      state: 'QUEUED',
      finishedMs: 0,
      step: 0,
      steps: spec.steps.length,
      ...sizeOf(plan),
      maps: NO_PROGRESS,
      reduces: NO_PROGRESS,
      waitingFor: '',
      counters: [],
      failure: null,
      retried: [],
    },
    requestId,
    phase: 'queued',
    restarts: 0,
    earlierTasks: { SETUP: 0, MAP: 0, REDUCE: 0 },
    earlierCounters: [],
    outcome: undefined,
  };
}

export function sizeOf(plan: proto.StepPlan): Pick<proto.JobStatus, 'inputFiles' | 'splits'> {
  return { inputFiles: plan.inputFiles, splits: plan.maps.reduce((sum, map) => sum + map.splits.length, 0) };
}
