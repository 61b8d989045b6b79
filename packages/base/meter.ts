import type { Clock } from './clock.ts';

const INTERVAL_MS = 5000;
/** An hour's worth. */
const INTERVALS_KEPT = 720;

/** Remembers how many bytes passed in each of the latest intervals. It needs no timer, so it costs nothing when idle. */
export class Meter {
  private readonly bytes = Array.from({ length: INTERVALS_KEPT }, () => 0);
  private current: number;

  constructor(private readonly clock: Clock) {
    this.current = this.intervalNow();
  }

  add(bytes: number): void {
    this.catchUp();
    if (bytes > 0) this.bytes[INTERVALS_KEPT - 1]! += bytes;
  }

  /** Oldest first. The last interval is still running. */
  read(): { intervalMs: number; bytes: number[] } {
    this.catchUp();
    return { intervalMs: INTERVAL_MS, bytes: [...this.bytes] };
  }

  private catchUp(): void {
    const passed = this.intervalNow() - this.current;
    if (passed === 0) return;
    this.current += passed;
    this.bytes.copyWithin(0, passed).fill(0, -passed);
  }

  private intervalNow(): number {
    return Math.floor(this.clock.monotonicMs() / INTERVAL_MS);
  }
}
