import { dirname } from 'node:path/posix';
import { hasCode, HowdahError } from '#base';
import { LocalFileSystem } from '#client';
import { parseGenericOptions } from '../generic-options.ts';
import { UsageError } from '../shell/arguments.ts';
import { uriOf, type Target } from '../shell/item.ts';
import { Shell } from '../shell/shell.ts';
import { Staging } from '../shell/staging.ts';
import { counted, print } from '../terminal.ts';
import { Copier, createOptions } from './copier.ts';
import { copyInJob } from './copy-job.ts';
import { parseOptions, USAGE, type DistcpOptions } from './options.ts';
import { planCopy, type Plan } from './plan.ts';
import { Report, say } from './report.ts';
import { findSources, readFilter, type Filter } from './sources.ts';
import { TargetTree } from './target-tree.ts';

/** Hadoop's -1, -2 and -999, as a shell sees them. */
const EXIT = { invalid: 255, duplicate: 254, failed: 25 };

interface Task {
  shell: Shell;
  options: DistcpOptions;
  plan: Plan;
  filter: Filter;
}

/** `hadoop distcp`. Returns the exit code. */
export async function runDistcp(args: readonly string[]): Promise<number> {
  if (/^--?h(elp)?$/.test(args[0] ?? '')) {
    print(USAGE);
    return 0;
  }
  let hasBegun = false;
  try {
    const { properties, rest } = parseGenericOptions(args);
    const options = parseOptions(rest);
    const shell = new Shell('distcp', properties);
    const sources = await findSources(shell, options);
    const location = await shell.locate(options.target);
    const target = { ...location, shown: options.target, status: await location.fs.stat(location.path) };
    const filter = await readFilter(shell, options);
    const plan = await planCopy(sources, target, options, filter);
    hasBegun = true;
    say('INFO', `Copying ${counted(plan.files.length, 'file')} to ${uriOf(target)}`);
    const task = { shell, options, plan, filter };
    await (options.isAtomic && plan.fillsDirectory ? fillAtomically(task, target) : fill(task, target));
    return 0;
  } catch (error) {
    if (!(error instanceof HowdahError || error instanceof UsageError)) throw error;
    say('ERROR', error.message);
    if (error instanceof UsageError) process.stderr.write(`${USAGE}\n`);
    if (hasBegun || hasCode(error, 'UNAVAILABLE', 'PERMISSION_DENIED')) return EXIT.failed;
    return hasCode(error, 'ALREADY_EXISTS') ? EXIT.duplicate : EXIT.invalid;
  }
}

async function fill({ shell, options, plan, filter }: Task, target: Target): Promise<void> {
  const logDirectory = options.logDirectory === undefined ? undefined : await shell.locate(options.logDirectory);
  const report = new Report();
  const tree = new TargetTree(target, plan, options, report);
  await tree.makeDirectories();
  const { copies } = tree;
  // As on Hadoop, a file that is itself named as the target is replaced.
  const namesFile = !plan.fillsDirectory && options.rules.ifExists === 'keep';
  const rules = namesFile ? { ...options.rules, ifExists: 'overwrite' as const } : options.rules;
  // A worker's local files are not the ones that the user means.
  const needsThisMachine = copies.some(({ source }) =>
    [source.fs, target.fs].some((fs) => fs instanceof LocalFileSystem),
  );
  try {
    if (needsThisMachine || copies.length === 0) await new Copier(rules, report).copyAll(copies);
    else await copyInJob(await shell.connection(), copies, { rules, maps: options.maps }, report);
  } catch (error) {
    await tree.discardUnfinished().catch(() => undefined);
    throw error;
  }
  if (options.deletes) await tree.deleteExtras(filter);
  await tree.preserveAttributes();
  if (logDirectory) await report.store(logDirectory);
  report.print();
}

async function fillAtomically(task: Task, target: Target): Promise<void> {
  await target.fs.mkdir(dirname(target.path), { recursive: true });
  const source = task.plan.places.get('');
  const { mode } = typeof source === 'object' ? createOptions(source, task.options.rules) : {};
  const [staging] = await Staging.begin(target, (path) => target.fs.mkdir(path, { mode }));
  try {
    await fill(task, { ...target, path: staging.path });
  } catch (error) {
    await staging.abort();
    throw error;
  }
  await staging.publish();
}
