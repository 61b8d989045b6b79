import { HowdahError } from '#base';
import { nativeClassOf } from '#client';
import type { Settings } from '#config';
import { codecNamed } from '#formats';

/** Properties that would change a job's result on Hadoop, with the values at which they change nothing. */
const UNSUPPORTED_PROPERTIES: [name: RegExp, harmless?: RegExp][] = [
  [/^(mapreduce\.job\.(output\.group|combiner\.group)\.comparator|mapred\.output\.value\.groupfn)\.class$/],
  [/^mapred\.(mapper|reducer|combiner|map\.runner|output\.committer|input\.pathFilter)\.class$/],
  [/^mapreduce\.(job\.(map|reduce|combine|partitioner|inputformat|outputformat)|input\.pathFilter)\.class$/],
  [/^stream\.(io\.identifier\.resolver|(map|reduce)\.(input\.writer|output\.reader))\.class$/],
  [/^stream\.recordreader\.slowmatch$/, /^false$/i],
  [/^(mapreduce\.(map|reduce)\.failures\.maxpercent|mapred\.max\.(map|reduce)\.failures\.percent)$/, /^0$/],
  [
    /^(mapreduce\.(map\.skip\.maxrecords|reduce\.skip\.maxgroups)|mapred\.skip\.(map\.max\.skip\.records|reduce\.max\.skip\.groups))$/,
    /^0$/,
  ],
  [/^(mapreduce\.input\.linerecordreader\.line|mapred\.linerecordreader)\.maxlength$/],
  [/^(mapreduce\.job\.cache\.local\.\w+|tmpfiles|tmparchives|stream\.addenvironment)$/],
  [/^stream\.(map|reduce|combine)\.streamprocessor$/],
  [/^mapreduce\.output\.lazyoutputformat\.outputformat$/],
  [/^(mapreduce\.job\.cache|mapred\.cache)\.(files|archives)$/],
  [/^aggregate\.max\.num\.unique\.values$/],
];

export function isUnsupported(name: string, value: string): boolean {
  return UNSUPPORTED_PROPERTIES.some(([pattern, harmless]) => pattern.test(name) && !harmless?.test(value));
}

/** Ignoring any of these would give a different result in silence. */
export function refuseUnsupported(settings: Settings, commands: readonly (readonly string[])[]): void {
  const refuse = (problem: string): HowdahError => new HowdahError('INVALID_ARGUMENT', problem);
  for (const [name, value] of Object.entries(settings.toProperties())) {
    if (isUnsupported(name, value)) {
      throw refuse(`${name}=${value} is not supported, and ignoring it could change the result.`);
    }
  }
  const javaClass = commands.find(
    (command) => /^org\.apache\.hadoop\.[\w.$]+$/.test(command[0] ?? '') && !nativeClassOf(command),
  );
  if (javaClass) throw refuse(`The Java class ${javaClass[0]} is not one that Howdah has. Give a command instead.`);
  if (settings.get('compressOutput') && !codecNamed(settings.get('outputCodec'))) {
    throw refuse(`Compression codec ${settings.get('outputCodec')} was not found.`);
  }
  if (settings.get('inputFormat') === 'StreamInputFormat' && !(settings.get('xmlBegin') && settings.get('xmlEnd'))) {
    throw refuse('-inputreader needs both markers, as in StreamXmlRecordReader,begin=<page>,end=</page>');
  }
}
