import { KIB } from '#base';
import { attemptIdOf, taskIdOf } from '#client';
import { namesOf, SETTINGS, type Properties, type Settings } from '#config';
import type { proto } from '#rpc';
import type { Attempt } from '../attempt.ts';

/** Linux refuses to start a program with a longer variable. */
const MAX_VARIABLE_BYTES = 127 * KIB;

/** Each fact about the task, with its current name and then its old one. */
function taskFacts(
  { assignment, input, output }: Attempt,
  split: proto.InputSplit | undefined,
): [string, string, unknown][] {
  // Scripts make names and keys of these ids, so splits that share a task still get one each, as on Hadoop.
  const taskId = split ? taskIdOf(assignment.jobId, 'MAP', split.ordinal) : assignment.taskId;
  const attemptId = attemptIdOf(taskId, Number(assignment.attemptId.split('_').at(-1)));
  const facts: [string, string, unknown][] = [
    ['fs.defaultFS', 'fs.default.name', output.uri],
    ['mapreduce.job.id', 'mapred.job.id', assignment.jobId],
    ['mapreduce.job.reduces', 'mapred.reduce.tasks', assignment.reducers],
    ['mapreduce.task.id', 'mapred.tip.id', taskId],
    ['mapreduce.task.attempt.id', 'mapred.task.id', attemptId],
    ['mapreduce.task.ismap', 'mapred.task.is.map', assignment.kind === 'MAP'],
    ['mapreduce.task.partition', 'mapred.task.partition', split?.ordinal ?? assignment.index],
    ['mapreduce.task.output.dir', 'mapred.work.output.dir', output.uri + assignment.outputDirectory],
  ];
  if (!split) return facts;
  return [
    ...facts,
    ['mapreduce.job.maps', 'mapred.map.tasks', split.splitCount],
    ['mapreduce.map.input.file', 'map.input.file', input.uri + split.path],
    ['mapreduce.map.input.start', 'map.input.start', split.start],
    ['mapreduce.map.input.length', 'map.input.length', split.end - split.start],
  ];
}

/** What a script finds in its environment: the task's own, every property under all its names, `explicit`, and those that settings ask for. */
export function scriptEnvironment(attempt: Attempt, explicit: Properties, split?: proto.InputSplit): NodeJS.ProcessEnv {
  const environment = { ...process.env };
  const limit = attempt.settings.get('variableLimit');
  const expose = (names: readonly string[], value: string): void => {
    if (Buffer.byteLength(value) > MAX_VARIABLE_BYTES) return;
    for (const name of names) environment[name.replace(/[^A-Za-z0-9]/g, '_')] = value;
  };
  for (const [name, value] of Object.entries(attempt.settings.toProperties()))
    expose(namesOf(name), limit < 0 ? value : value.slice(0, limit));
  for (const [name, oldName, value] of taskFacts(attempt, split)) expose([name, oldName], String(value));
  const inherited = { ...environment, ...explicit };
  return { ...inherited, ...variablesOfSettings(attempt.settings, attempt.assignment.kind, inherited) };
}

/** Those of `mapreduce.map.env` and its kin: a list in the property itself, or one in each `mapreduce.map.env.NAME`. */
export function variablesOfSettings(
  settings: Settings,
  kind: proto.TaskKind,
  inherited: NodeJS.ProcessEnv,
): Properties {
  const key = kind === 'MAP' ? 'mapVariables' : 'reduceVariables';
  const prefix = `${SETTINGS[key].name}.`;
  const listed = [...(settings.get(key) || settings.get('taskVariables')).matchAll(/(?:^|,)\s*(\w+)=([^,]*)/g)];
  const named = Object.entries(settings.toProperties()).filter(([name]) => name.startsWith(prefix));
  const expand = (value: string): string => value.replace(/\$(\w+)/g, (_, name: string) => inherited[name] ?? '');
  return Object.fromEntries([
    ...listed.map(([, name, value]) => [name!, expand(value!)] as const),
    ...named.map(([name, value]) => [name.slice(prefix.length), expand(value)] as const),
  ]);
}
