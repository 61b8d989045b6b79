import { HowdahError } from '#base';
import { nativeClassOf } from '#client';
import { SETTINGS, type Setting } from '#config';
import { codecNamed } from '#formats';
import { parseGenericOptions } from '../generic-options.ts';
import { HOWDAH_FLAGS, sortOptions } from './arguments.ts';
import { isUnsupported } from './unsupported.ts';

const CLASS_OPTIONS = {
  '-inputformat': SETTINGS.inputFormat,
  '-outputformat': SETTINGS.outputFormat,
  '-partitioner': SETTINGS.partitioner,
  '-inputreader': SETTINGS.recordReader,
};
const CLASS_NAME = /^(\w+\.)*[A-Z][\w$]+$/;

export interface ForeignJob {
  className: string;
  /** For Apache's Streaming jar, which wants generic options first. Absent if the job needs something that it lacks. */
  args: string[] | undefined;
}

/** Whether a Streaming command line names a Java class that the engine does not have itself. */
export function asForeignJob(args: readonly string[]): ForeignJob | undefined {
  try {
    return inspect(args);
  } catch (error) {
    // The usual parser will find the same fault, and report it in Hadoop's words.
    if (error instanceof HowdahError) return undefined;
    throw error;
  }
}

function inspect(args: readonly string[]): ForeignJob | undefined {
  const { given, generic } = sortOptions(args);
  const { properties, files, archives, libjars } = parseGenericOptions(generic);
  const lacks = ({ type }: Setting<unknown>, name: string): boolean => type.parse(name) === undefined;
  const className = [
    ...Object.entries(CLASS_OPTIONS).flatMap(([option, setting]) =>
      (given.get(option) ?? [])
        .map((value) => value.split(',')[0]!)
        .filter((name) => name !== 'StreamXmlRecord' && lacks(setting, name)),
    ),
    ...['-mapper', '-combiner', '-reducer']
      .flatMap((option) => given.get(option) ?? [])
      .filter((word) => CLASS_NAME.test(word) && word !== 'NONE' && !nativeClassOf([word]))
      .filter((word) => libjars.length > 0 || word.startsWith('org.apache.hadoop.')),
    ...Object.entries(properties)
      .filter(([name, value]) => namesForeignClass(name, value))
      .map(([, value]) => value),
  ][0];
  if (className === undefined) return undefined;
  if (HOWDAH_FLAGS.some((flag) => given.has(flag))) return { className, args: undefined };

  const lists = Object.entries({ '-files': files, '-archives': archives, '-libjars': libjars });
  return {
    className,
    args: [
      ...Object.entries(properties).flatMap(([name, value]) => ['-D', `${name}=${value}`]),
      ...lists.flatMap(([option, list]) => (list.length > 0 ? [option, list.join(',')] : [])),
      ...[...given].flatMap(([option, values]) =>
        values.length > 0 ? values.flatMap((value) => [option, value]) : option,
      ),
    ],
  };
}

function namesForeignClass(name: string, value: string): boolean {
  if (name === SETTINGS.outputCodec.name) return value.includes('.') && !codecNamed(value);
  if (value === '' || !/^(mapred|mapreduce|stream)\..*\.class$/.test(name)) return false;
  const setting = Object.values<Setting<unknown>>(SETTINGS).find((each) => each.name === name);
  return setting ? setting.type.parse(value) === undefined : isUnsupported(name, value);
}
