import { AwakeClock, type Clock } from '#base';
import type { Settings } from '#config';
import type { Authority } from '#rpc';
import { Balancer } from './blocks/balancer.ts';
import { BlockMap } from './blocks/block-map.ts';
import { Construction } from './blocks/construction.ts';
import { Grants } from './blocks/grants.ts';
import { Janitor } from './blocks/janitor.ts';
import { Nodes } from './blocks/nodes.ts';
import { Placement } from './blocks/placement.ts';
import { isBeingRecovered, Recovery } from './blocks/recovery.ts';
import { Replication } from './blocks/replication.ts';
import { Transfers } from './blocks/transfers.ts';
import { Outbox } from './effects.ts';
import { Fences } from './fences.ts';
import { Ids, ROOT_INODE_ID } from './ids.ts';
import { Members } from './members.ts';
import { FileInode } from './namespace/inode.ts';
import { Inspections } from './namespace/inspections.ts';
import { Leases } from './namespace/leases.ts';
import { Namespace } from './namespace/namespace.ts';
import { Requests } from './requests.ts';
import { SafeMode } from './safe-mode.ts';
import { KEYS, NAMESPACE_RECORD } from './store-layout.ts';

/** A longer gap between ticks means that the process was not running. */
const LONGEST_TICK_GAP_MS = 2000;

/** All that the NameNode's decisions depend on, beside its store and the messages that it gets. */
export interface Environment {
  clock: Clock;
  /** In [0, 1). */
  random: () => number;
  settings: Settings;
  authority: Authority;
  groupsOf: (user: string) => readonly string[];
}

/** The NameNode's state machines. Each knows only those that are made before it. */
export class State {
  readonly outbox = new Outbox();
  /** It stands still while the NameNode is frozen, so that nobody is blamed for a silence that it could not hear. */
  readonly clock: Clock;
  readonly ids: Ids;
  readonly members = new Members(this.outbox);
  readonly requests: Requests;
  readonly fences: Fences;
  readonly namespace: Namespace;
  readonly inspections: Inspections;
  readonly leases: Leases;
  readonly nodes: Nodes;
  readonly safeMode: SafeMode;
  readonly janitor: Janitor;
  readonly blocks: BlockMap;
  readonly placement: Placement;
  readonly grants: Grants;
  readonly transfers: Transfers;
  readonly replication: Replication;
  readonly balancer: Balancer;
  readonly construction: Construction;
  readonly recovery: Recovery;

  /** `namespaceRecord` is what the store holds under `KEYS.namespace`. Without one, a new namespace begins. */
  constructor(
    readonly environment: Environment,
    namespaceRecord: Buffer | undefined,
  ) {
    const { settings, random, authority } = environment;
    const { outbox } = this;
    const clock = (this.clock = new AwakeClock(environment.clock, LONGEST_TICK_GAP_MS));
    const record = namespaceRecord
      ? NAMESPACE_RECORD.decode(namespaceRecord)
      : { namespaceId: random().toString(36).slice(2), lastId: ROOT_INODE_ID, epochEnds: [], gaps: [], changedMs: 0 };
    const ids = (this.ids = new Ids(record, clock, outbox, namespaceRecord !== undefined));
    this.requests = new Requests(clock, outbox);
    this.fences = new Fences(outbox);
    const namespace = (this.namespace = new Namespace(ids, clock, outbox));
    this.inspections = new Inspections(namespace, clock);
    const leases = (this.leases = new Leases(clock));
    const nodes = (this.nodes = new Nodes(clock, outbox, settings.get('dataNodeDeadAfterMs')));
    const safeMode = (this.safeMode = new SafeMode(nodes, outbox));
    const janitor = (this.janitor = new Janitor(nodes, outbox));
    const blocks = (this.blocks = new BlockMap(ids, janitor, outbox));
    const placement = (this.placement = new Placement(nodes, random));
    const grants = (this.grants = new Grants(authority, clock));
    const transfers = (this.transfers = new Transfers(grants, clock, outbox, settings.get('maxCopiesPerNode')));
    const replication = (this.replication = new Replication(nodes, blocks, placement, transfers, janitor, safeMode));
    this.balancer = new Balancer(blocks, placement, transfers, replication);
    this.construction = new Construction(namespace, leases, nodes, blocks, transfers, replication, ids, clock);
    this.recovery = new Recovery(namespace, leases, blocks, this.construction, clock, outbox);
  }

  /** Takes the store's entries, in any order. */
  load(key: string, value: Buffer): void {
    if (key.startsWith(KEYS.inode)) this.loadInode(value);
    else if (key.startsWith(KEYS.node)) this.nodes.load(value);
    else if (key.startsWith(KEYS.job)) this.fences.load(key, value);
    else if (key.startsWith(KEYS.request)) this.requests.load(key, value);
    else if (key.startsWith(KEYS.member)) this.members.load(key, value);
  }

  finishLoading(): void {
    const { authority, settings } = this.environment;
    this.namespace.finishLoading(authority.owner, settings.get('supergroup'));
    this.safeMode.update();
  }

  private loadInode(value: Buffer): void {
    const inode = this.namespace.load(value);
    if (!(inode instanceof FileInode)) return;
    for (const block of inode.blocks) this.blocks.add(block);
    if (isBeingRecovered(inode)) this.recovery.takeOver(inode);
    else if (inode.lease) this.leases.grant(inode, inode.lease);
  }
}
