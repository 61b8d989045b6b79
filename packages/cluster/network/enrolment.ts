import { generateKeyPairSync, X509Certificate } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, messageOf } from '#base';
import type { Settings } from '#config';
import {
  bracketed,
  Channels,
  howdahVersion,
  LiveCertificate,
  MembershipService,
  Reconnector,
  required,
  retrying,
  type Authority,
  type Logger,
  type Network,
  type proto,
  type Registrar,
  type RpcClient,
} from '#rpc';
import type { Home } from '../home.ts';
import { addressesOf, isJoined, saveCharter, type Layout } from '../layout.ts';
import { dialingOf } from '../reach.ts';
import { hostOf, type Member } from '../roles.ts';
import { addressTowards, bindHostFor } from './addresses.ts';
import { registrarOf } from './registrar.ts';

/** Timers stand still while a machine sleeps, so the clock is read again at least this often. */
const LONGEST_NAP_MS = 10_000;
const SHORTEST_NAP_MS = 500;

export interface EnrolmentOptions {
  home: Home;
  layout: Layout;
  member: Member;
  authority: Authority;
  settings: Settings;
  log: Logger;
  crash(this: void, error: unknown): void;
}

/**
 * Keeps a daemon a member of its cluster. Its key is made at each start and never stored, and the NameNode certifies it
 * against a credential that does not expire. So nothing on disk can go stale, however long the cluster is off.
 */
export class Enrolment {
  private readonly keys = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  private readonly channels: Channels;
  private readonly namenode: RpcClient<proto.MembershipDefinition>;
  private readonly registrar: Registrar | undefined;
  private readonly presence: proto.Presence;
  private readonly link: Reconnector;
  private readonly leaving = new AbortController();

  constructor(private readonly options: EnrolmentOptions) {
    const { home, layout, member, authority, settings, log } = options;
    const { role } = member;
    const credential = authority.credentialOf(role === 'gateway' && isJoined(layout) ? 'host' : role);
    this.channels = new Channels(dialingOf(home, layout));
    this.namenode = this.channels.client(MembershipService, addressesOf(layout.ports, layout.standing).namenode, {
      credential,
    });
    this.registrar = role === 'namenode' ? registrarOf(home, layout, settings) : undefined;
    const isolatesTasks = settings.get('taskAccounts') !== '';
    const version = howdahVersion();
    this.presence = { role, host: hostOf(member), pid: process.pid, address: '', version, isolatesTasks };
    this.link = new Reconnector(log, (signal) => this.followRoll(signal));
  }

  /** Waits for the NameNode for as long as it takes, so that hosts can come up in any order. */
  async enter(onWait: (reason: string) => Promise<void>): Promise<Network> {
    const { layout, settings } = this.options;
    let told: Promise<void> | undefined;
    const chain = await retrying(() => this.certify(), {
      patienceMs: Infinity,
      onRetry: (error) => void (told ??= onWait(error.message)),
    });
    await told;
    const certificate = new LiveCertificate(
      this.keys.privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
      chain,
    );
    void this.keepFresh(certificate);
    const address = layout.standing!.address ?? (await addressTowards(layout.standing!.master));
    const bindHost = bindHostFor(address, settings);
    const advertisedHost = bracketed(address === 'localhost' ? bindHost : address);
    return { bindHost, advertisedHost, certificate, registrar: this.registrar };
  }

  /** Tells the NameNode where the daemon listens, and from now on hears of every change of members. */
  announce(address: string): void {
    this.presence.address = address;
    this.link.start();
  }

  async leave(): Promise<void> {
    this.leaving.abort();
    await this.link.stop();
    this.channels.close();
  }

  private async certify(): Promise<string> {
    const { home, layout, authority } = this.options;
    const publicKey = this.keys.publicKey.export({ type: 'spki', format: 'der' });
    if (this.registrar) return this.registrar.certify(publicKey, { host: this.presence.host, isMaster: true });
    const { chain, charter, roll } = await this.namenode.call('Certify', { daemon: this.presence, publicKey });
    // Once it listens, a later roll may have come by the link.
    if (this.presence.address !== '') return chain;
    authority.roll!.replace(required(roll, 'roll'));
    if (isJoined(layout)) await saveCharter(home, required(charter, 'charter'));
    return chain;
  }

  private async keepFresh(certificate: LiveCertificate): Promise<void> {
    const { signal } = this.leaving;
    for (let dueMs = renewalTimeOf(certificate); ;) {
      const napMs = Math.min(Math.max(dueMs - Date.now(), SHORTEST_NAP_MS), LONGEST_NAP_MS);
      await sleep(napMs, undefined, { signal }).catch(() => undefined);
      if (signal.aborted) return;
      if (Date.now() < dueMs) continue;
      try {
        certificate.renew(await this.certify());
        dueMs = renewalTimeOf(certificate);
      } catch (error) {
        // The link says so too, and only once.
        this.options.log.debug(`Cannot renew the certificate yet. ${messageOf(error)}`);
      }
    }
  }

  private async followRoll(signal: AbortSignal): Promise<void> {
    const { authority, crash } = this.options;
    try {
      for await (const roll of this.namenode.stream('FollowRoll', this.presence, { signal })) {
        // The NameNode's own is where the others come from.
        if (!this.registrar) authority.roll!.replace(roll);
      }
    } catch (error) {
      // Deaf to revocations, or unfit for the cluster's users, it must not go on serving.
      if (hasCode(error, 'UNAUTHENTICATED', 'BAD_STATE')) crash(error);
      throw error;
    }
  }
}

function renewalTimeOf({ chain }: LiveCertificate): number {
  return Date.now() + (Date.parse(new X509Certificate(chain).validTo) - Date.now()) / 3;
}
