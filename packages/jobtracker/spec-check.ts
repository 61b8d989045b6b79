import { isAbsolute, normalize } from 'node:path/posix';
import { HowdahError } from '#base';
import { Settings } from '#config';
import type { proto } from '#rpc';

const MAX_STEPS = 1000;
const MAX_REDUCERS = 10_000;
const MAX_JAVA_MAPS = 200_000;
const MAX_NAME_CHARACTERS = 200;

/** A spec comes from outside, and parts of it become paths on workers. */
export function checkedSpec(spec: proto.JobSpec): proto.JobSpec {
  const problem = problemWith(spec);
  if (problem !== undefined) throw refusal(problem);
  return {
    ...spec,
    name: spec.name.slice(0, MAX_NAME_CHARACTERS),
    properties: new Settings(spec.properties).toProperties(),
  };
}

export function checkedPlan(plan: proto.StepPlan): proto.StepPlan {
  if (plan.reducers > MAX_REDUCERS) throw refusal(`it can have at most ${MAX_REDUCERS} reducers`);
  if (plan.maps.length > MAX_JAVA_MAPS) throw refusal(`it can have at most ${MAX_JAVA_MAPS} splits`);
  return plan;
}

function refusal(problem: string): HowdahError {
  return new HowdahError('INVALID_ARGUMENT', `The job cannot be accepted: ${problem}.`);
}

function problemWith({ steps, output, files, properties, environment, java }: proto.JobSpec): string | undefined {
  if (steps.length === 0 || steps.length > MAX_STEPS) return `it must have from 1 to ${MAX_STEPS} steps`;
  if (steps.some(({ reducers }) => reducers > MAX_REDUCERS)) return `a step can have at most ${MAX_REDUCERS} reducers`;
  if (java && steps.length > 1) return 'a Java job has one step';
  if (!java && (!isAbsolute(output) || output === '/')) return 'its output must be an absolute path below the root';
  if ([...Object.entries(properties), ...Object.entries(environment)].flat().some((text) => text.includes('\0'))) {
    return 'a property or variable holds a NUL character';
  }
  const escaping = files.find((file) => normalize(file.name) !== file.name || /^(\.{0,2})(\/|$)|\0/.test(file.name));
  return escaping && `${JSON.stringify(escaping.name)} is not a name that a shipped file can have`;
}
