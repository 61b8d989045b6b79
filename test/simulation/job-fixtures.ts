import { newJobRecord } from '../../packages/jobtracker/core/job-record.ts';

export const planOf = (hostsOfMaps, reducers) => ({
  maps: hostsOfMaps.map((hosts) => ({ splits: [], hosts })),
  reducers,
  inputFiles: 1,
});

/** A job as the scheduler is given it, with one plan for each step. */
export function jobOf(number, plans, { user = 'ada', properties = {}, totalOrder = false, java = null } = {}) {
  const id = `job_1_${String(number).padStart(4, '0')}`;
  const steps = plans.map(({ reducers }) => ({ inputs: [], reducers, totalOrder }));
  const spec = { name: id, steps, output: `/out/${id}`, properties, files: [], java };
  return { id, spec, plans, record: newJobRecord({ id, user, requestId: id, submittedMs: 0 }, spec, plans[0]) };
}

export const helloOf = (trackerId, host, slots) => ({ trackerId, host, address: `${trackerId}:1`, slots, jobIds: [] });

export function endOf(attemptId, { failure = null, outputDigest = 1, counters = [], inputBytes = 1 } = {}) {
  const last = { attemptId, fraction: 1, inputBytes, note: '', counters, log: '' };
  return { end: { last, failure, outputDigest, setupResult: Buffer.alloc(0) } };
}
