import type { Clock } from '#base';
import { rackOf, type Settings } from '#config';
import type { proto } from '#rpc';
import type { Attempt } from './task.ts';

export interface Tracker {
  readonly id: string;
  readonly host: string;
  readonly rack: string;
  readonly address: string;
  readonly slots: number;
  readonly attempts: Set<Attempt>;
  lastHeardMs: number;
  isDraining?: boolean;
  scratchBytesByJob: Readonly<Record<string, number>>;
}

export function emptierFirst(a: Tracker, b: Tracker): number {
  return a.attempts.size / a.slots - b.attempts.size / b.slots;
}

/** The TaskTrackers that are connected now. */
export class Trackers {
  private readonly byId = new Map<string, Tracker>();
  private readonly withFreeSlots = new Set<Tracker>();
  private readonly rackByHost = new Map<string, string>();

  constructor(
    private readonly clock: Clock,
    private readonly settings: Settings,
  ) {}

  get all(): Tracker[] {
    return [...this.byId.values()];
  }

  get(id: string): Tracker | undefined {
    return this.byId.get(id);
  }

  /** `undefined` if the host has no tracker. */
  rackOf(host: string): string | undefined {
    return this.rackByHost.get(host);
  }

  /** The emptiest first, which spreads a job over the cluster. */
  free(): Tracker[] {
    return [...this.withFreeSlots].filter(({ isDraining }) => !isDraining).sort(emptierFirst);
  }

  add({ trackerId: id, host, address, slots, rack: claimed }: proto.TrackerHello): void {
    const rack = rackOf(this.settings, host, claimed);
    const lastHeardMs = this.clock.monotonicMs();
    const tracker: Tracker = {
      id,
      host,
      rack,
      address,
      slots,
      attempts: new Set(),
      lastHeardMs,
      scratchBytesByJob: {},
    };
    this.byId.set(id, tracker);
    this.withFreeSlots.add(tracker);
    this.rackByHost.set(host, rack);
  }

  remove(tracker: Tracker): void {
    this.byId.delete(tracker.id);
    this.withFreeSlots.delete(tracker);
    if (!this.all.some(({ host }) => host === tracker.host)) this.rackByHost.delete(tracker.host);
  }

  occupy(attempt: Attempt): void {
    const { tracker } = attempt;
    if (tracker.attempts.add(attempt).size >= tracker.slots) this.withFreeSlots.delete(tracker);
  }

  vacate(attempt: Attempt): void {
    const { tracker } = attempt;
    tracker.attempts.delete(attempt);
    if (this.byId.get(tracker.id) === tracker) this.withFreeSlots.add(tracker);
  }
}
