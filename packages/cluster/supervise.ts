import { deferred, HowdahError } from '#base';
import { findDaemon, runningDaemons } from './daemon-records.ts';
import { withHomeLock } from './file-lock.ts';
import type { Home } from './home.ts';
import { launch } from './launch.ts';
import { prepareCluster } from './prepare.ts';
import { titleOf } from './roles.ts';
import { membersToStart, type StartOptions } from './start.ts';
import { stopDaemons } from './stop.ts';

/** Runs a home's daemons as children that log to stderr, until `signal` asks for a stop or one of them ends. */
export async function superviseCluster(home: Home, options: StartOptions): Promise<void> {
  const { say, signal } = options;
  await home.create();
  const children = await withHomeLock(home, say, async () => {
    const [running] = runningDaemons(home);
    if (running) throw new HowdahError('BAD_STATE', `The ${titleOf(running)} is already running in ${home.root}.`);
    const members = membersToStart(await prepareCluster(home, options, say), options);
    return members.map((member) => ({ member, ...launch(home, member, 'stderr') }));
  });

  const outcome = deferred<string | undefined>();
  signal?.addEventListener('abort', () => outcome.resolve(undefined));
  if (signal?.aborted) outcome.resolve(undefined);
  for (const { member, ended } of children)
    void ended.then((how) => outcome.resolve(`The ${titleOf(member)} has ended. ${how}`));
  const failure = await outcome.promise;
  await stopDaemons(
    children.flatMap(({ member, process }) => findDaemon(home, member) ?? (process ? { ...member, ...process } : [])),
    say,
  );
  if (failure !== undefined) throw new HowdahError('BAD_STATE', failure);
}
