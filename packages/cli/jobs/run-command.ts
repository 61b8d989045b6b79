import type { Argv, CommandModule } from 'yargs';
import { HowdahError } from '#base';
import { followJob, submitModuleJob } from '#client';
import { howdahCommand, openJobService, trackingUrl } from '#cluster';
import { mergeProperties, parseAssignments, SETTINGS } from '#config';
import { print, say } from '../options.ts';
import { ProgressView } from './progress-view.ts';

interface RunArguments {
  module: string;
  paths: string[];
  local: boolean | undefined;
  reducers: string | undefined;
  overwrite: boolean | undefined;
  detach: boolean | undefined;
  'skip-bad-records': boolean | undefined;
  file: string[] | undefined;
  archive: string[] | undefined;
  D: string[] | undefined;
}

export const runCommand: CommandModule<object, RunArguments> = {
  command: 'run <module> <paths..>',
  describe: 'Run a TypeScript or JavaScript job: run JOB.ts IN… OUT',
  builder: (yargs: Argv) =>
    yargs
      .positional('module', { type: 'string', demandOption: true, describe: 'A module whose default export is a job' })
      .positional('paths', {
        type: 'string',
        array: true,
        demandOption: true,
        describe: 'Input files, directories or globs, and then the output directory',
      })
      .options({
        local: { type: 'boolean', describe: 'Use local files, and no cluster' },
        reducers: { type: 'string', describe: 'How many. By default it follows the size of the input' },
        overwrite: { type: 'boolean', describe: 'Replace existing output, once the job has succeeded' },
        detach: { type: 'boolean', conflicts: 'local', describe: "Print the job's id and return at once" },
        'skip-bad-records': { type: 'boolean', describe: 'Set bad records aside in OUT/_bad, instead of failing' },
        file: { type: 'string', array: true, nargs: 1, describe: "Put a file in each task's working directory" },
        archive: { type: 'string', array: true, nargs: 1, describe: 'The same for a zip or tar file, unpacked' },
        D: { type: 'string', array: true, nargs: 1, describe: 'A setting or a parameter of the job, as key=value' },
      }),
  async handler(args) {
    process.exitCode = await run(args);
  },
};

async function run({
  module,
  paths,
  local,
  reducers,
  overwrite,
  detach,
  file: files,
  ...args
}: RunArguments): Promise<number> {
  if (paths.length < 2)
    throw new HowdahError('INVALID_ARGUMENT', 'Give at least one input and an output: run JOB.ts IN… OUT');
  const properties = mergeProperties(
    parseAssignments(args.D ?? []),
    reducers === undefined ? {} : { [SETTINGS.reducers.name]: reducers },
    args['skip-bad-records'] ? { [SETTINGS.skipBadRecords.name]: 'true' } : {},
  );
  const service = await openJobService({ local, properties });
  try {
    const { id } = await submitModuleJob(service, {
      module,
      inputs: paths.slice(0, -1),
      output: paths.at(-1)!,
      overwrite,
      files,
      archives: args.archive,
    });
    if (detach) {
      print(id);
      say(`To wait for it: ${howdahCommand()} job wait ${id}`);
      return 0;
    }
    const view = new ProgressView();
    if (!local) say(`Running ${id}: ${trackingUrl(id)}`);
    return view.conclude(await followJob(service, id, (status) => view.update(status)), !local);
  } finally {
    await service.close();
  }
}
