import { randomUUID } from 'node:crypto';
import { hasCode, HowdahError } from '#base';
import { mergeProperties, SETTINGS } from '#config';
import { bracketed, Channels, JoiningService, MembershipService, required, retrying, type proto } from '#rpc';
import { withHomeLock } from '../file-lock.ts';
import type { Home } from '../home.ts';
import { CREDENTIAL_FILE, HOST_FILE, IDENTITY_FILE, readTrust, saveTrust, type HostCredentials } from '../identity.ts';
import { isJoined, readLayout, saveCharter, saveLayout, type Layout, type Standing } from '../layout.ts';
import { checkWorkerCount, prepareCluster, type ClusterRequest } from '../prepare.ts';
import { localCaller } from '../reach.ts';
import { siteSettings } from '../site-settings.ts';
import { parseMasterAddress, settleFacts, type HostFacts } from './addresses.ts';
import { fetchTrust, fingerprintOf, parseJoinToken, type JoinToken } from './join-token.ts';

/** Each can do what those before it can. */
const KINDS: Standing['kind'][] = ['client', 'worker', 'secondary'];

export interface JoinOptions extends ClusterRequest, HostFacts {
  /** `HOST` or `HOST:PORT`. */
  master: string;
  /** A home that has joined needs none to learn the masters' new address. */
  token: string | undefined;
  say(this: void, line: string): void;
}

export interface Joined {
  standing: Standing;
  /** Set if the token was a user's. */
  user: string | undefined;
  /** Daemons that are running have the wrong address or credentials. */
  needsRestart: boolean;
}

/** Makes this home a part of another host's cluster. Safe to repeat. */
export async function joinCluster(home: Home, options: JoinOptions): Promise<Joined> {
  const token = options.token === undefined ? undefined : parseJoinToken(options.token);
  await home.create();
  return withHomeLock(home, options.say, async () => {
    const earlier = readLayout(home);
    checkHome(home, earlier, token);
    const { host, port = earlier?.ports.namenode ?? Number(SETTINGS.namenodePort.default) } = parseMasterAddress(
      options.master,
    );
    const planned = plannedLayout(earlier, options, token, { host, port });
    let { standing } = planned;
    const patiently = patience(home, planned, options);
    const trust = earlier ? readTrust(home) : await patiently(() => fetchTrust(host, port, token!.fingerprint));
    const channels = new Channels({ trust });
    const address = `${bracketed(host)}:${port}`;
    try {
      const askAsMember = (): Promise<proto.Charter> =>
        patiently(() => channels.client(MembershipService, address, localCaller(home)).call('GetCharter', {}));
      // A host that is a member already must not depend on its token, which has probably expired.
      const mayBeMember = token?.kind !== 'client' && earlier?.standing?.kind === standing.kind;
      const known = mayBeMember
        ? await askAsMember().catch((error: unknown) => unlessRemoved(error, token))
        : undefined;
      let reply: proto.JoinReply | undefined;
      if (!known) {
        const request = { host: standing.name, nonce: await nonceOf(home, token!), works: planned.workers > 0 };
        const joining = channels.client(JoiningService, address, { credential: token!.invitation });
        reply = await patiently(() => joining.call('Join', request));
        await keepCredentials(home, reply, request.nonce);
        // A host that was removed may come back as less than it was.
        if (token!.kind !== 'client') standing = { ...standing, kind: token!.kind };
      }
      await Promise.all([saveTrust(home, trust), saveCharter(home, known ?? required(reply!.charter, 'charter'))]);
      await saveLayout(home, { ...planned, standing });
      await prepareCluster(home, {}, options.say);
      const hasMoved =
        JSON.stringify([standing, port]) !== JSON.stringify([earlier?.standing, earlier?.ports.namenode]);
      return {
        standing,
        user: reply?.user || undefined,
        needsRestart: hasMoved || (!known && token!.kind !== 'client'),
      };
    } finally {
      channels.close();
    }
  });
}

function checkHome(home: Home, earlier: Layout | undefined, token: JoinToken | undefined): void {
  const refuse = (reason: string): never => {
    throw new HowdahError('BAD_STATE', `${home.root} ${reason}. To join, set HOWDAH_HOME to a new directory.`);
  };
  if (isJoined(earlier)) {
    if (token && token.fingerprint !== fingerprintOf(readTrust(home))) refuse('belongs to another cluster');
    return;
  }
  // A join that was cut short has its nonce there.
  if (earlier || (home.read(IDENTITY_FILE) && !home.read(HOST_FILE))) refuse('has a cluster of its own');
  if (token) return;
  const message =
    'Joining takes a token, on standard input or with --token-file. `howdah admin host invite` and `howdah admin user add` make them.';
  throw new HowdahError('INVALID_ARGUMENT', message);
}

function plannedLayout(
  earlier: Layout | undefined,
  options: JoinOptions,
  token: JoinToken | undefined,
  master: { host: string; port: number },
): Layout & { standing: Standing } {
  const before = earlier?.standing;
  const kind = KINDS.findLast((known) => known === token?.kind || known === before?.kind)!;
  const wasHost = before !== undefined && before.kind !== 'client';
  const standing = { kind, ...settleFacts(options, before), master: master.host };
  const workers = kind === 'client' ? 0 : (options.workers ?? (wasHost ? earlier!.workers : 1));
  if (wasHost && (standing.name !== before.name || workers !== earlier!.workers)) {
    const message = `This host has joined as ${before.name}, and keeps that name and its --workers. To change them, have it removed, and join with a new home.`;
    throw new HowdahError('INVALID_ARGUMENT', message);
  }
  checkWorkerCount(workers, standing);
  return {
    workers,
    portChoice: options.ports ?? earlier?.portChoice ?? 'fixed',
    ports: { jobtracker: 0, hdfs: 0, web: 0, ...earlier?.ports, namenode: master.port },
    properties: mergeProperties(earlier?.properties ?? {}, options.properties ?? {}),
    standing,
  };
}

function patience(home: Home, { properties }: Layout, { say }: JoinOptions): <T>(call: () => Promise<T>) => Promise<T> {
  const given = Object.fromEntries(Object.entries(properties).filter(([, value]) => value !== ''));
  const patienceMs = siteSettings(home, given).get('startTimeoutMs');
  let hasExplained = false;
  const onRetry = ({ message }: Error): void => {
    if (!hasExplained) say(`Waiting for up to ${patienceMs / 1000} s: ${message}`);
    hasExplained = true;
  };
  return (call) => retrying(call, { patienceMs, onRetry });
}

function unlessRemoved(error: unknown, token: JoinToken | undefined): undefined {
  if (!token || !hasCode(error, 'UNAUTHENTICATED')) throw error;
}

/** On disk before it is sent, so that a join whose answer was lost can be repeated. */
async function nonceOf(home: Home, { kind }: JoinToken): Promise<string> {
  if (kind === 'client') return '';
  const host = home.read<HostCredentials>(HOST_FILE) ?? { nonce: randomUUID(), credentials: {} };
  await home.write(HOST_FILE, host);
  return host.nonce;
}

async function keepCredentials(home: Home, reply: proto.JoinReply, nonce: string): Promise<void> {
  const { user, credential, daemonCredentials, identity } = reply;
  if (user !== '') return home.write(CREDENTIAL_FILE, { user, credential });
  await home.write(HOST_FILE, { nonce, credentials: daemonCredentials } satisfies HostCredentials);
  if (identity !== '') await home.write(IDENTITY_FILE, JSON.parse(identity));
}
