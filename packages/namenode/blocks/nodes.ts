import type { Clock } from '#base';
import type { proto } from '#rpc';
import type { Outbox } from '../effects.ts';
import { KEYS, NODE_RECORD } from '../store-layout.ts';

const NO_SPACE: proto.StorageCapacity = { capacity: 0, used: 0, remaining: 0 };

/**
 * One connection of a DataNode. Replicas are credited to the session that reported them, so ending a session forgets
 * all of them at once, and a full report has only to add.
 */
export class Session {
  connected = true;
  reported = false;
  /** The node is about to stop. It still reports, but gets no new work. */
  draining = false;
  /** Set when the node is found dead, or a later session has reported in full. */
  ended = false;

  constructor(
    readonly id: number,
    readonly node: DataNode,
  ) {}
}

export class DataNode {
  /** Those that have not ended, oldest first. */
  sessions: Session[] = [];
  dead = false;
  decommissioned = false;
  space = NO_SPACE;
  replicaCount = 0;
  failedDisks: string[] = [];

  constructor(
    public location: proto.DataNodeLocation,
    public heardMs: number,
  ) {}

  /** The session that takes commands, if the node is connected and has reported. */
  get ready(): Session | undefined {
    const newest = this.sessions.at(-1);
    return newest?.connected && newest.reported && !newest.draining ? newest : undefined;
  }

  get inService(): boolean {
    return !this.dead && !this.decommissioned;
  }
}

/** The DataNodes that have ever joined, and which of them are alive. */
export class Nodes {
  /** Rises with each change that may alter what any block needs. */
  version = 0;
  inServiceCount = 0;
  inServiceRacks = 0;
  private readonly byUuid = new Map<string, DataNode>();
  private lastSessionId = 0;

  constructor(
    private readonly clock: Clock,
    private readonly outbox: Outbox,
    private readonly deadAfterMs: number,
  ) {}

  load(value: Buffer): void {
    const { location, dead, decommissioned } = NODE_RECORD.decode(value);
    const node = Object.assign(new DataNode(location!, this.clock.monotonicMs()), { dead, decommissioned });
    this.byUuid.set(node.location.uuid, node);
    this.recount();
  }

  get(uuid: string): DataNode | undefined {
    return this.byUuid.get(uuid);
  }

  all(): DataNode[] {
    return [...this.byUuid.values()];
  }

  /** Nodes that are thought to be alive, but cannot take commands now. */
  awaited(): DataNode[] {
    return this.all().filter((node) => !node.dead && !node.ready);
  }

  connect(location: proto.DataNodeLocation): Session {
    const node = this.byUuid.get(location.uuid) ?? new DataNode(location, 0);
    this.byUuid.set(location.uuid, node);
    for (const earlier of node.sessions) earlier.connected = false;
    const session = new Session(++this.lastSessionId, node);
    Object.assign(node, { location, dead: false, heardMs: this.clock.monotonicMs() });
    node.sessions.push(session);
    this.save(node);
    return session;
  }

  heard(session: Session, heartbeat: proto.DataNodeHeartbeat | null): void {
    const { node } = session;
    node.heardMs = this.clock.monotonicMs();
    if (!heartbeat) return;
    session.draining = heartbeat.draining;
    node.space = heartbeat.space ?? NO_SPACE;
    node.replicaCount = heartbeat.replicas;
    node.failedDisks = heartbeat.failedDisks;
  }

  finishReport(session: Session): void {
    session.reported = true;
    for (const earlier of session.node.sessions.splice(0, session.node.sessions.length - 1)) earlier.ended = true;
    this.version++;
    this.outbox.notice('info', `The DataNode on ${session.node.location.host} has reported its replicas.`);
  }

  setDecommissioned(node: DataNode, decommissioned: boolean): void {
    node.decommissioned = decommissioned;
    this.save(node);
  }

  tick(): void {
    for (const node of this.byUuid.values()) {
      if (node.dead || this.clock.monotonicMs() - node.heardMs < this.deadAfterMs) continue;
      node.dead = true;
      for (const session of node.sessions.splice(0)) Object.assign(session, { connected: false, ended: true });
      this.save(node);
      const silence = `has been silent for ${this.deadAfterMs / 1000} s`;
      this.outbox.notice('warn', `The DataNode on ${node.location.host} ${silence}, and counts as dead.`);
    }
  }

  private save(node: DataNode): void {
    const { location, dead, decommissioned } = node;
    this.outbox.put(KEYS.node + location.uuid, () => NODE_RECORD.encode({ location, dead, decommissioned }));
    this.recount();
  }

  private recount(): void {
    const inService = this.all().filter((node) => node.inService);
    this.inServiceCount = inService.length;
    this.inServiceRacks = rackCount(inService);
    this.version++;
  }
}

export function rackCount(nodes: readonly DataNode[]): number {
  return new Set(nodes.map((node) => node.location.rack)).size;
}
