import { setTimeout as sleep } from 'node:timers/promises';
import { HowdahError } from '#base';
import { SETTINGS } from '#config';
import type { Channels } from '#rpc';
import { logPathOf } from './daemon-log.ts';
import { findDaemon, runningDaemons } from './daemon-records.ts';
import { withHomeLock } from './file-lock.ts';
import { healthOf } from './health.ts';
import type { Home } from './home.ts';
import { launch, type LaunchedDaemon } from './launch.ts';
import { activeMembers, readLayout, saveLayout, type Layout, type Ports } from './layout.ts';
import { isFree, PORT_SETTINGS } from './ports.ts';
import { prepareCluster, type ClusterRequest } from './prepare.ts';
import { ownChannelsOf } from './reach.ts';
import { ROLES, titleOf, type Member, type Role, type Service } from './roles.ts';
import { siteSettings } from './site-settings.ts';
import { terminate } from './stop.ts';

const POLL_MS = 15;
/** A wait that is shorter than this needs no explanation. */
const QUIET_MS = 5000;
/** Daemons that wait for other hosts are left to it after this long, as those may come up at any time. */
const OTHER_HOSTS_MS = 15_000;

/** The ports that each daemon needs, and the form of the setting that moves each. */
const FIXED_PORTS: Partial<Record<Role, [keyof Ports, string][]>> = {
  namenode: [['namenode', 'PORT']],
  jobtracker: [['jobtracker', 'PORT']],
  gateway: [
    ['hdfs', 'hdfs://localhost:PORT'],
    ['web', 'localhost:PORT'],
  ],
};

export interface StartOptions extends ClusterRequest {
  /** Jobs need storage, so `jobs` starts both. */
  only?: Service;
  say(this: void, line: string): void;
  signal?: AbortSignal;
}

export interface StartReport {
  layout: Layout;
  started: Member[];
  alreadyRunning: Member[];
  /** What daemons are still waiting for. In a local cluster, nothing. */
  waiting: string[];
}

/** Starts whichever daemons are missing, all at once, and returns when every one is ready. */
export async function startCluster(home: Home, options: StartOptions): Promise<StartReport> {
  await home.create();
  return withHomeLock(home, options.say, async () => {
    const earlier = readLayout(home);
    const wasStopped = runningDaemons(home).length === 0;
    const layout = await prepareCluster(home, options, options.say);
    const members = membersToStart(layout, options);
    const startup = new Startup(home, members, options);
    let waiting: string[];
    try {
      await checkPorts(home, layout, members);
      const timeoutMs = siteSettings(home, layout.properties).get('startTimeoutMs');
      waiting = await startup.untilReady(timeoutMs, layout.standing ? Math.min(timeoutMs, OTHER_HOSTS_MS) : Infinity);
    } catch (error) {
      // A repair that fails leaves a cluster no worse than it was, but half a new one is of no use.
      if (wasStopped) {
        await Promise.all([...startup.launched.values()].flatMap(({ process }) => (process ? terminate(process) : [])));
        await saveLayout(home, earlier);
      }
      throw error;
    }
    const started = members.filter((member) => startup.launched.has(member));
    return { layout, started, alreadyRunning: members.filter((member) => !started.includes(member)), waiting };
  });
}

export function membersToStart(layout: Layout, { only }: StartOptions): Member[] {
  return activeMembers(layout).filter(({ role }) => only !== 'storage' || ROLES[role].service === 'storage');
}

/** Before any launch, or the other daemons would present their credentials to whoever has a master's port. */
async function checkPorts(home: Home, { ports }: Layout, members: Member[]): Promise<void> {
  for (const member of members.filter((candidate) => !findDaemon(home, candidate))) {
    for (const [purpose, form] of FIXED_PORTS[member.role] ?? []) {
      if (await isFree(ports[purpose])) continue;
      const message = `The ${titleOf(member)} cannot listen on port ${ports[purpose]}, which another program or cluster is using. Stop that, or start this cluster with --ports auto or with -D ${SETTINGS[PORT_SETTINGS[purpose]].name}=${form}.`;
      throw new HowdahError('BAD_STATE', message);
    }
  }
}

class Startup {
  readonly launched = new Map<Member, LaunchedDaemon>();
  private readonly channels: Channels;

  constructor(
    private readonly home: Home,
    private readonly members: Member[],
    private readonly options: StartOptions,
  ) {
    this.channels = ownChannelsOf(home);
  }

  /** After `leaveMs`, if all have come up, it returns what they still wait for. */
  async untilReady(timeoutMs: number, leaveMs: number): Promise<string[]> {
    const beganMs = performance.now();
    const explained = new Set<string>();
    try {
      for (let waiting = this.members; ; await sleep(POLL_MS)) {
        if (this.options.signal?.aborted) throw new HowdahError('CANCELLED', 'The start was interrupted.');
        for (const member of this.members) this.keepAlive(member);
        const reasons = await this.reasonsToWait(waiting);
        // One that was ready may have lost its master since, so the last round asks them all.
        if (reasons.size === 0 && waiting.length === this.members.length) return [];
        waiting = reasons.size === 0 ? this.members : [...reasons.keys()];

        const waitedMs = performance.now() - beganMs;
        const lines = [...reasons].map(([member, reason]) => `The ${titleOf(member)} is not ready: ${reason}`);
        if (waitedMs > leaveMs && lines.length > 0 && waiting.every((member) => this.hasComeUp(member))) return lines;
        if (waitedMs > timeoutMs && lines.length > 0) {
          const advice = `Gave up after ${timeoutMs / 1000} s (${SETTINGS.startTimeoutMs.name}). Logs are in ${this.home.path('logs')}.`;
          throw new HowdahError('TIMED_OUT', [...lines, advice].join('\n'));
        }
        for (const line of waitedMs > QUIET_MS ? lines : [])
          if (!explained.has(line) && explained.add(line)) this.options.say(line);
      }
    } finally {
      this.channels.close();
    }
  }

  private hasComeUp(member: Member): boolean {
    const record = findDaemon(this.home, member);
    return (record?.address ?? record?.waiting) !== undefined;
  }

  /** Asked each round, since a daemon that has just been killed looks alive for a moment. */
  private keepAlive(member: Member): void {
    const launched = this.launched.get(member);
    if (!launched && !findDaemon(this.home, member)) this.launched.set(member, launch(this.home, member));
    const failure = launched?.failure();
    if (failure === undefined) return;
    const message = `The ${titleOf(member)} did not start. ${failure}\nIts log is ${logPathOf(this.home, member)}`;
    throw new HowdahError('BAD_STATE', message);
  }

  private async reasonsToWait(members: Member[]): Promise<Map<Member, string>> {
    const answers = members.map(async (member): Promise<[Member, string][]> => {
      const record = findDaemon(this.home, member);
      const health = record ? await healthOf(this.home, this.channels, record) : { ready: false, reason: 'starting' };
      return health.ready ? [] : [[member, health.reason]];
    });
    return new Map((await Promise.all(answers)).flat());
  }
}
