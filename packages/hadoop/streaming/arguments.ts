import { basename, resolve } from 'node:path';
import { HowdahError } from '#base';
import { nativeClassOf, type StreamingJobOptions } from '#client';
import { mergeProperties, parseAssignments, SETTINGS, type Properties } from '#config';
import { parseGenericOptions } from '../generic-options.ts';
import { commandWords } from './command-words.ts';
import { propertiesOfOptions } from './option-properties.ts';

const GENERIC = ['-D', '-conf', '-fs', '-jt', '-files', '-archives', '-libjars', '-tokenCacheFile'];
/** Hadoop's older spellings of generic options. */
const DEPRECATED: Record<string, string> = {
  '-jobconf': '-D',
  '-dfs': '-fs',
  '-additionalconfspec': '-conf',
  '-cacheFile': '-files',
  '-cacheArchive': '-archives',
};
const WITH_ONE_VALUE = [
  '-output',
  '-mapper',
  '-combiner',
  '-reducer',
  '-numReduceTasks',
  '-cmdenv',
  '-inputformat',
  '-outputformat',
  '-partitioner',
  '-inputreader',
  '-io',
  '-mapdebug',
  '-reducedebug',
];
const WITH_MANY_VALUES = ['-input', '-file'];
/** Those that Hadoop lacks. */
export const HOWDAH_FLAGS = ['-local', '-overwrite', '-directories-by-key'];
const FLAGS = [...HOWDAH_FLAGS, '-background', '-lazyOutput', '-verbose', '-debug', '-help', '-info'];

export const USAGE = `Usage: howdah streaming [options]
       hadoop jar hadoop-streaming.jar [options]

  -input PATH…          Files, directories or globs. May be repeated.
  -output DIR           It must not exist, and appears when the job has succeeded.
  -mapper COMMAND       Reads lines, and prints key TAB value. No shell is involved.
  -reducer COMMAND      Reads those lines sorted by key. NONE makes the job map-only.
  -combiner COMMAND     Like a reducer, but run on the output of each map.
  -numReduceTasks N     1 by default.
  -file FILE…           Ships a local file to each task's working directory.
  -files A,B#NAME       The same for a list of paths or URIs, each with an optional new name.
  -archives A,B#NAME    The same for zip and tar files, which tasks see unpacked.
  -cmdenv NAME=VALUE    Sets a variable for the commands.
  -D NAME=VALUE         Sets a property.
  -inputformat CLASS    TextInputFormat, KeyValueTextInputFormat, NLineInputFormat,
                        SequenceFileInputFormat, SequenceFileAsTextInputFormat or AutoInputFormat.
  -inputreader SPEC     StreamXmlRecordReader,begin=TEXT,end=TEXT
  -outputformat CLASS   TextOutputFormat, SequenceFileOutputFormat or NullOutputFormat.
  -partitioner CLASS    HashPartitioner or KeyFieldBasedPartitioner.
  -libjars A,B          Jars with further classes. A job that names one runs in Java: see howdah java.
  -io PROTOCOL          text, keyonlytext, typedbytes or rawbytes.
  -lazyOutput           Writes no empty part files.
  -mapdebug COMMAND     Runs when a mapper fails. -reducedebug is the same for a reducer.
  -verbose              Prints the job's properties.
  -background           Returns as soon as the job is submitted.
  --overwrite           Replaces existing output, once the job has succeeded.
  --directories-by-key  Puts each record in a directory named by its key.
  --local               Runs on local files, with no cluster.`;

export interface StreamingCommand {
  job: StreamingJobOptions & { properties: Properties };
  local: boolean;
  background: boolean;
  verbose: boolean;
  libjars: string[];
}

/** `undefined` if the user asked for help. Unlike Hadoop, this takes generic options anywhere. */
export function parseStreamingArguments(args: readonly string[]): StreamingCommand | undefined {
  const { given, generic } = sortOptions(args);
  if (given.has('-help') || given.has('-info')) return undefined;
  const one = (option: string): string | undefined => given.get(option)?.[0];
  for (const option of ['-input', '-output']) {
    if (!given.has(option)) throw usageError(`Required argument: ${option} <name>`);
  }

  const { properties: defined, files, archives, libjars } = parseGenericOptions(generic);
  const properties = mergeProperties(withoutBlanks(defined), propertiesOfOptions(given));
  const shipped = given.get('-file') ?? [];
  const commandOf = (option: string): string[] => toCommand(option, one(option), [...shipped, ...files]);
  const reducer = commandOf('-reducer');
  const commands = {
    mapper: commandOf('-mapper'),
    combiner: nativeClassOf(reducer) === 'aggregate' ? reducer : commandOf('-combiner'),
    reducer,
  };
  return {
    job: {
      inputs: given.get('-input')!.flatMap(splitAtCommas),
      output: one('-output')!,
      overwrite: given.has('-overwrite'),
      ...commands,
      archives,
      files: [...files, ...shipped],
      environment: parseAssignments(given.get('-cmdenv') ?? []),
      properties,
    },
    local: given.has('-local'),
    background: given.has('-background'),
    verbose: given.has('-verbose'),
    libjars,
  };
}

/** On Hadoop an empty value means the default. Here it does wherever it can mean nothing else. */
function withoutBlanks(properties: Properties): Properties {
  const needingValue = Object.values(SETTINGS).filter(({ type }) => type.parse('') === undefined);
  return Object.fromEntries(
    Object.entries(properties).filter(
      ([name, value]) => value !== '' || !needingValue.some((setting) => setting.name === name),
    ),
  );
}

export function sortOptions(args: readonly string[]): { given: Map<string, string[]>; generic: string[] } {
  const given = new Map<string, string[]>();
  const generic: string[] = [];
  const unexpected: string[] = [];
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const spelled = word.replace(/^--/, '-');
    const option = (Object.hasOwn(DEPRECATED, spelled) && DEPRECATED[spelled]) || spelled;
    if (FLAGS.includes(option)) {
      given.set(option, []);
    } else if ([...GENERIC, ...WITH_ONE_VALUE, ...WITH_MANY_VALUES].includes(option)) {
      if (rest.length === 0) throw usageError(`Missing argument for option: ${option.slice(1)}`);
      const values = [rest.shift()!];
      while (WITH_MANY_VALUES.includes(option) && rest[0]?.startsWith('-') === false) values.push(rest.shift()!);
      if (GENERIC.includes(option)) generic.push(option, ...values);
      else given.set(option, [...(given.get(option) ?? []), ...values]);
    } else if (word.startsWith('-D')) {
      generic.push(word);
    } else if (word.startsWith('-')) {
      throw usageError(`Unrecognized option: ${word}`);
    } else {
      unexpected.push(word);
    }
  }
  if (unexpected.length === 0) return { given, generic };
  throw usageError(`Found ${unexpected.length} unexpected arguments on the command line [${unexpected.join(', ')}]`);
}

/** A shipped script is known to the task by its base name, however the command spells its path. */
function toCommand(option: string, command: string | undefined, shipped: readonly string[]): string[] {
  if (command === undefined || command === 'NONE') return [];
  const words = commandWords(command);
  if (words.length === 0) throw usageError(`${option} has an empty command`);
  const paths = shipped.map((path) => resolve(path));
  return words.map((word) => (word.includes('/') && paths.includes(resolve(word)) ? `./${basename(word)}` : word));
}

/** Commas inside a glob's braces do not separate. */
function splitAtCommas(list: string): string[] {
  const paths = [''];
  let depth = 0;
  for (const character of list) {
    depth += Number(character === '{') - Number(character === '}');
    if (character === ',' && depth <= 0) paths.push('');
    else paths[paths.length - 1] += character;
  }
  return paths;
}

function usageError(message: string): HowdahError {
  return new HowdahError('INVALID_ARGUMENT', message);
}
