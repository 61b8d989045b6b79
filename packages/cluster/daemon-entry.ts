import assert from 'node:assert/strict';
import { HowdahError } from '#base';
import { withHomeLock } from './file-lock.ts';
import { Home } from './home.ts';
import { activeMembers, isJoined, readLayout, type Layout } from './layout.ts';
import { prepareCluster, type ClusterRequest } from './prepare.ts';
import { ROLES, type Member, type Role } from './roles.ts';

/** One daemon in this process, logging to stderr, for a terminal or a service manager. */
export async function runInForeground(
  home: Home,
  member: Member,
  request: ClusterRequest,
  say: (line: string) => void,
): Promise<void> {
  if (member.worker !== undefined && !(Number.isInteger(member.worker) && member.worker >= 1)) {
    throw new HowdahError('INVALID_ARGUMENT', 'Workers are numbered 1, 2, 3 and so on.');
  }
  await home.create();
  const layout = await withHomeLock(home, say, () => {
    const earlier = readLayout(home);
    if (earlier && isJoined(earlier) && !activeMembers(earlier).some(({ role }) => role === member.role)) {
      const message = `${home.root} has joined its cluster as a ${earlier.standing!.kind}, without a ${ROLES[member.role].name}.`;
      throw new HowdahError('BAD_STATE', message);
    }
    const workers = Math.max(member.worker ?? 0, earlier?.workers ?? 1);
    return prepareCluster(home, { ...request, workers }, say);
  });
  await run(home, layout, member, 'stderr');
}

/** The other end of `launch`, whose caller has prepared the home. */
export async function runLaunched([role, ...rest]: string[]): Promise<void> {
  const home = new Home();
  const layout = readLayout(home);
  assert(layout, 'a daemon was launched in a home that no start has prepared');
  const worker = rest.map(Number).find(Number.isInteger);
  await run(home, layout, { role: role as Role, worker }, rest.includes('stderr') ? 'stderr' : 'file');
}

async function run(home: Home, layout: Layout, member: Member, logTo: 'file' | 'stderr'): Promise<void> {
  const { runDaemon } = await import('./run-daemon.ts');
  await runDaemon(home, layout, member, logTo);
}
