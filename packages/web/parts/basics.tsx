import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { formatTime, percent, visibleName } from '../data/format.ts';
import { isOutage, type Live } from '../data/live.ts';
import { hasCode } from '../data/requests.ts';
import { filesAddress } from '../index.ts';
import { Icon, type IconName } from './icon.tsx';

export type Tone = 'good' | 'warning' | 'critical' | 'busy' | 'quiet';

export interface Parent {
  children?: ComponentChildren;
}

export function useTitle(title: string): void {
  useEffect(() => void (document.title = `${visibleName(title)} · Howdah`), [title]);
}

/** Anything that a user has named. */
export function Name({ of }: { of: string }): VNode {
  return <bdi class="name">{visibleName(of)}</bdi>;
}

export function PathLink({ path, query = '' }: { path: string; query?: string }): VNode {
  return (
    <a href={filesAddress(path) + query}>
      <Name of={path} />
    </a>
  );
}

export function Time({ ms }: { ms: number }): VNode {
  return <time title={new Date(ms).toLocaleString('en', { hourCycle: 'h23' })}>{formatTime(ms)}</time>;
}

/** One of the cluster's own messages, in which commands are in backticks. */
export function Prose({ text }: { text: string }): VNode {
  return <>{text.split(/`([^`']+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>;
}

export function Button(props: Parent & { icon?: IconName; kind?: 'primary' | 'danger'; onClick(): void }): VNode {
  return (
    <button type="button" class={`button ${props.kind ?? ''}`} onClick={() => props.onClick()}>
      {props.icon && <Icon name={props.icon} />}
      {props.children}
    </button>
  );
}

export function IconButton(props: { icon: IconName; label: string; onClick(): void }): VNode {
  const { icon, label } = props;
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} onClick={() => props.onClick()}>
      <Icon name={icon} />
    </button>
  );
}

export function Badge({ tone, icon, children }: Parent & { tone: Tone; icon?: IconName }): VNode {
  return (
    <span class={`badge ${tone}`}>
      {icon && <Icon name={icon} />}
      {children}
    </span>
  );
}

export function Bar({ fraction, label, tone = 'busy' }: { fraction: number; label: string; tone?: Tone }): VNode {
  return (
    <div class={`bar ${tone}`} role="progressbar" aria-label={label} aria-valuenow={Math.round(100 * fraction) || 0}>
      <div style={{ width: percent(fraction) }} />
    </div>
  );
}

export function Card({ title, aside, children }: Parent & { title?: string; aside?: ComponentChildren }): VNode {
  return (
    <section class="card" aria-label={title}>
      {(title ?? aside) && (
        <header>
          {title && <h2>{title}</h2>}
          {aside}
        </header>
      )}
      {children}
    </section>
  );
}

export function Figure(props: {
  name: string;
  value: ComponentChildren;
  note: ComponentChildren;
  bar?: ComponentChildren;
}): VNode {
  return (
    <section class="card figure" aria-label={props.name}>
      <h2>{props.name}</h2>
      <strong>{props.value ?? '–'}</strong>
      <p>{props.note ?? 'Unknown just now'}</p>
      {props.bar}
    </section>
  );
}

const NOTICE_ICONS = { good: 'check', warning: 'alert', critical: 'alert', busy: 'clock', quiet: 'lock' } as const;

export function Notice({ tone, title, children }: Parent & { tone: Tone; title: ComponentChildren }): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === 'critical' ? 'alert' : 'status'}>
      <Icon name={NOTICE_ICONS[tone]} />
      <div>
        <strong>{title}</strong>
        {children}
      </div>
    </div>
  );
}

export function Empty({ icon, title, children }: Parent & { icon: IconName; title: string }): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

/** What has been fetched, or else why it has not. */
export function Loaded<T>({ live, children }: { live: Live<T>; children: (value: T) => ComponentChildren }): VNode {
  const { value, error } = live;
  if (value !== undefined) return <>{children(value)}</>;
  if (!error) return <p class="loading">Loading…</p>;
  const isDenied = hasCode(error, 'PERMISSION_DENIED');
  const title = isDenied ? 'You may not see this' : isOutage(error) ? 'Waiting for the cluster' : 'Cannot show this';
  return (
    <Empty icon={isDenied ? 'lock' : 'alert'} title={title}>
      <p role="alert">
        <Prose text={error.message} />
      </p>
    </Empty>
  );
}

export interface Choice {
  label: ComponentChildren;
  href: string;
  isCurrent: boolean;
}

/** Links, of which one leads to where we are. */
export function Choices(props: { look: 'tabs' | 'segments' | 'sections'; label: string; choices: Choice[] }): VNode {
  return (
    <nav class={props.look} aria-label={props.label}>
      {props.choices.map(({ label, href, isCurrent }) => (
        <a href={href} aria-current={isCurrent ? 'page' : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

export function Facts({ facts }: { facts: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
