import type { VNode } from 'preact';
import { formatBytes } from '#base';
import { percent } from '../data/format.ts';
import type { Space } from '../index.ts';

/** What the cluster stores, and then in grey what other programs take of the same disks. */
export function SpaceBar({ space: { capacity, used, remaining } }: { space: Space }): VNode {
  const foreign = Math.max(0, capacity - used - remaining);
  const label = `${formatBytes(used)} stored, ${formatBytes(remaining)} free, ${formatBytes(foreign)} used by other programs`;
  return (
    <div class="bar busy" role="img" aria-label={label} title={label}>
      <div style={{ width: percent(used / capacity) }} />
      <div class="foreign" style={{ width: percent(foreign / capacity) }} />
    </div>
  );
}
