import yargs from 'yargs';
import { HowdahError } from '#base';
import { howdahCommand, howdahVersion } from '#cluster';
import { envCommand, jpsCommand, linkCommand, startCommand, stopCommand } from './cluster-commands.ts';
import { daemonCommands } from './daemon-commands.ts';
import { initCommand, joinCommand, tokenCommand } from './host-commands.ts';
import { jobCommand, runCommand } from './jobs/index.ts';
import { doctorCommand, healthCommand, metricsCommand } from './monitoring-commands.ts';

/** A command that fails without an error sets `process.exitCode`. */
export async function runCommandLine(words: string[]): Promise<undefined> {
  await yargs(words.length === 0 ? ['--help'] : words.flatMap(splitJoinedProperty))
    .scriptName('howdah')
    .locale('en')
    .usage('A replicated file system and MapReduce. A cluster lives in HOWDAH_HOME, by default ~/.howdah.')
    .command(startCommand)
    .command(stopCommand)
    .command(initCommand)
    .command(joinCommand)
    .command(tokenCommand)
    .command(jpsCommand)
    .command(healthCommand)
    .command(metricsCommand)
    .command(doctorCommand)
    .command(envCommand)
    .command(linkCommand)
    // These are only listed here: commands.ts runs them.
    .command('fs', 'Work with files, as with hadoop fs (see fs -help)')
    .command('distcp', 'Copy trees in parallel, also from and to Hadoop (see distcp -help)')
    .command('fsck', 'Check that every block of every file is there (see fsck --help)')
    .command('admin', 'Users, hosts, reports, quotas, balancing, backing up and restoring (see admin --help)')
    .command('streaming', 'Run a Hadoop Streaming job (see streaming -help)')
    .command('java', 'Set up Java, for hadoop jar and hadoop classpath (see java --help)')
    .command(runCommand)
    .command(jobCommand)
    .command(daemonCommands)
    .demandCommand(1, 'Name a command')
    .strict()
    .version(howdahVersion())
    .alias('help', 'h')
    .wrap(Math.min(110, process.stdout.columns || 110))
    .exitProcess(false)
    .fail((message: string | null, error: Error | undefined) => {
      if (error && error.name !== 'YError') throw error;
      throw new HowdahError('INVALID_ARGUMENT', `${message ?? error?.message}. See ${howdahCommand()} --help.`);
    })
    .parseAsync();
  return undefined;
}

/** Hadoop's users write `-Dkey=value`, which yargs would read as many one-letter options. */
function splitJoinedProperty(word: string): string[] {
  return /^-D[^=]+=/.test(word) ? ['-D', word.slice(2)] : [word];
}
