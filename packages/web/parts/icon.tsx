import type { VNode } from 'preact';

/** Strokes on a grid of 16. */
const SHAPES = {
  folder: 'M1.75 4.5a1 1 0 0 1 1-1h3.2l1.5 1.6h5.8a1 1 0 0 1 1 1v6.4a1 1 0 0 1-1 1H2.75a1 1 0 0 1-1-1z',
  file: 'M9.3 1.75H4a.8.8 0 0 0-.8.8v10.9a.8.8 0 0 0 .8.8h8a.8.8 0 0 0 .8-.8V5.3zM9.2 2v3.4h3.4',
  upload: 'M8 10.5v-8M4.8 5.5 8 2.3l3.2 3.2M2.5 10.5v3h11v-3',
  download: 'M8 2.3v8M4.8 7.3 8 10.5l3.2-3.2M2.5 10.5v3h11v-3',
  plus: 'M8 3v10M3 8h10',
  trash: 'M2.5 4.2h11M6 4V2.3h4V4M4 4.4l.6 9.3h6.8l.6-9.3',
  pencil: 'm2.5 13.5.7-3.2 7.8-7.8 2.5 2.5-7.8 7.8zM9.5 4l2.5 2.5',
  lock: 'M3.5 7.2h9v6.5h-9zM5.3 7V5a2.7 2.7 0 0 1 5.4 0v2',
  undo: 'M5.5 3 2.5 6l3 3M2.8 6h7a3.6 3.6 0 0 1 0 7.2H7',
  play: 'M4.5 2.8v10.4L13 8z',
  stop: 'M4 4h8v8H4z',
  check: 'm3 8.5 3.3 3.3L13 4.5',
  cross: 'm4 4 8 8M12 4l-8 8',
  alert: 'M8 2 1.5 13.5h13zM8 6.5v3.2M8 11.6v.1',
  clock: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 4.8V8l2.2 1.4',
  spinner: 'M8 2a6 6 0 1 1-6 6',
  theme: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 2v12M8 5.2h5M8 8h6M8 10.8h5',
  up: 'm4.5 9.8 3.5-3.6 3.5 3.6',
  down: 'm4.5 6.2 3.5 3.6 3.5-3.6',
  arrow: 'M3 8h10M9 4l4 4-4 4',
};

export type IconName = keyof typeof SHAPES;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={SHAPES[name]} />
    </svg>
  );
}
