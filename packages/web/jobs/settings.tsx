import type { VNode } from 'preact';
import { visibleText } from '../data/format.ts';
import { useLive } from '../data/live.ts';
import type { Fact, JobSettings } from '../index.ts';
import { Card, Loaded, Name, Prose } from '../parts/basics.tsx';
import { Filter, useFiltered } from '../parts/table.tsx';

const TITLES: Record<keyof JobSettings, string> = {
  program: 'Program',
  properties: 'Set by the job or the site',
  environment: 'Environment',
  defaults: 'Left at their defaults',
};

export function Settings({ id }: { id: string }): VNode {
  return (
    <>
      <Filter label="Filter the settings" />
      <Loaded live={useLive('settings', { id })}>
        {(settings) =>
          Object.entries(TITLES).map(([key, title]) => (
            <Group title={title} facts={settings[key as keyof JobSettings]} />
          ))
        }
      </Loaded>
    </>
  );
}

function Group({ title, facts }: { title: string; facts: Fact[] }): VNode | null {
  const shown = useFiltered(facts, ({ name, value, meaning }) => [name, value, meaning].join(' '));
  if (shown.length === 0) return null;
  return (
    <Card title={title}>
      <dl class="settings">
        {shown.map(({ name, value, meaning }) => (
          <div key={name}>
            <dt>
              <Name of={name} />
              {meaning && (
                <small>
                  <Prose text={meaning} />
                </small>
              )}
            </dt>
            <dd>{visibleText(value)}</dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}
