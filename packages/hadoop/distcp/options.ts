import { MIB } from '#base';
import { Arguments, UsageError } from '../shell/arguments.ts';

export const USAGE = `Usage: hadoop distcp [-D key=value] [OPTIONS] SOURCE... TARGET

Copies files and trees in parallel, and checks each copy before it gets its name. Another cluster is
webhdfs://[USER@]HOST:PORT/PATH. A file that is already in the target is left as it is, unless:

  -update          Replace the files that differ. Copies what is IN each source directory into TARGET.
  -overwrite       The same, but replace every file.
  -delete          With either, also remove what the sources do not have.
  -p[rugpxt]       Keep replication, user, group, permissions, xattrs, times. -p alone keeps all but xattrs.
  -f LIST          Take the sources from a file, one on each line.
  -filters FILE    Leave out each path whose URI matches a regular expression in this local file.
  -atomic          TARGET must not exist, and appears only when it is complete.
  -m N             Use N tasks.
  -bandwidth MB    Let each task copy at most this many MiB in a second.
  -skipcrccheck    Do not check copies, and let -update go by length and time.
  -i               Go on when a file cannot be copied.
  -log DIR [-v]    List the files that failed or were skipped in DIR, and with -v those that were copied.`;

/** They tune how Hadoop goes about a copy, and do not change its result. */
const IDLE_FLAGS = ['append', 'direct', 'useiterator'];
const IDLE_VALUED = ['strategy', 'numListstatusThreads', 'blocksperchunk', 'copybuffersize', 'tmp'];

const SYNTAX = {
  flags: ['update', 'overwrite', 'delete', 'atomic', 'skipcrccheck', 'i', 'v', 'updateRoot', ...IDLE_FLAGS],
  valued: ['m', 'f', 'filters', 'bandwidth', 'log', ...IDLE_VALUED],
  suffixed: { p: /^[rbugpcaxte]*$/i },
};

/** How each file is dealt with. Tasks get it as JSON. */
export interface CopyRules {
  ifExists: 'keep' | 'update' | 'overwrite';
  /** The letters of `-p`. */
  preserved: string;
  checksContent: boolean;
  ignoresFailures: boolean;
  /** The outcomes that are listed, besides failures. */
  logged: ('Copied' | 'Skipped')[];
  bytesPerSecond?: number;
}

export interface DistcpOptions {
  rules: CopyRules;
  sources: string[];
  target: string;
  sourceList: string | undefined;
  filterFile: string | undefined;
  logDirectory: string | undefined;
  maps: number | undefined;
  deletes: boolean;
  isAtomic: boolean;
  /** With `-update` or `-overwrite`, a target that exists gets its source's attributes too. */
  updatesRoot: boolean;
}

export function parseOptions(words: readonly string[]): DistcpOptions {
  const args = new Arguments(words, SYNTAX);
  const sources = args.operands.slice(0, -1);
  const syncs = args.has('update', 'overwrite');
  const mebibytes = args.has('bandwidth') ? Number(args.value('bandwidth')) : undefined;
  const mistakes: [boolean, string][] = [
    [args.operands.some((word) => word.startsWith('-')), 'Options come before the paths'],
    [args.has('f') === sources.length > 0, 'Name the sources, or a list of them with -f, and then the target'],
    [args.has('update') && args.has('overwrite'), 'Choose either -update or -overwrite'],
    [args.has('delete') && !syncs, '-delete needs -update or -overwrite'],
    [args.has('atomic') && args.has('update'), '-atomic makes a new target, so it cannot go with -update'],
    [mebibytes !== undefined && !(mebibytes > 0), '-bandwidth must be a number above 0'],
  ];
  for (const [isMade, mistake] of mistakes) if (isMade) throw new UsageError(mistake);
  return {
    rules: {
      ifExists: args.has('update') ? 'update' : syncs ? 'overwrite' : 'keep',
      preserved: args.has('p') ? args.value('p')!.toLowerCase() || 'rugpt' : '',
      checksContent: !args.has('skipcrccheck'),
      ignoresFailures: args.has('i'),
      logged: args.has('log') ? (args.has('v') ? ['Copied', 'Skipped'] : ['Skipped']) : [],
      bytesPerSecond: mebibytes && mebibytes * MIB,
    },
    sources,
    target: args.operands.at(-1)!,
    sourceList: args.value('f'),
    filterFile: args.value('filters'),
    logDirectory: args.value('log'),
    maps: args.has('m') ? Math.max(1, args.count('m')!) : undefined,
    deletes: args.has('delete'),
    isAtomic: args.has('atomic'),
    updatesRoot: args.has('updateRoot'),
  };
}
