import type { JobClient } from '#client';
import { SETTING_GROUPS, SETTINGS, type Setting } from '#config';
import { required, type proto } from '#rpc';
import type { Fact, JobSettings } from '#web';

const MEANINGS = new Map(Object.values<Setting<unknown>>(SETTINGS).map(({ name, meaning }) => [name, meaning]));

export async function settingsOf(jobs: JobClient, id: string): Promise<JobSettings> {
  const spec = required((await jobs.input(id)).spec, 'spec');
  return {
    program: programOf(spec).filter(({ value }) => value !== ''),
    properties: factsOf(spec.properties).map((fact) => ({ ...fact, meaning: MEANINGS.get(fact.name) })),
    environment: factsOf(spec.environment),
    defaults: Object.values<Setting<unknown>>(SETTING_GROUPS.Jobs)
      .filter(({ name }) => !Object.hasOwn(spec.properties, name))
      .map(({ name, default: value, meaning }) => ({ name, value, meaning })),
  };
}

function programOf({ steps, output, streaming, files, properties }: proto.JobSpec): Fact[] {
  const javaClass = (stage: string): string => properties[`mapreduce.job.${stage}.class`] ?? '';
  // Howdah's own start with a dot.
  const shipped = files.map(({ name }) => name).filter((name) => !name.startsWith('.'));
  return [
    { name: 'Input', value: steps[0]!.inputs.flatMap(({ patterns }) => patterns).join('\n') },
    { name: 'Output', value: output },
    { name: 'Mapper', value: streaming?.mapper.join(' ') ?? javaClass('map') },
    { name: 'Combiner', value: streaming?.combiner.join(' ') ?? javaClass('combine') },
    { name: 'Reducer', value: streaming?.reducer.join(' ') ?? javaClass('reduce') },
    { name: 'Shipped files', value: shipped.join('\n') },
  ];
}

function factsOf(values: Record<string, string>): Fact[] {
  return Object.keys(values)
    .sort()
    .map((name) => ({ name, value: values[name]! }));
}
