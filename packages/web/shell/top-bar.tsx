import type { VNode } from 'preact';
import { command } from '../data/requests.ts';
import { counted, type Cluster, type Page, type Visitor } from '../index.ts';
import { Button, Choices, IconButton, Name } from '../parts/basics.tsx';
import { attempt } from '../parts/toast.tsx';
import { switchTheme } from './theme.ts';

const SECTIONS: { label: string; href: string; pages: Page['name'][] }[] = [
  { label: 'Cluster', href: '/overview', pages: ['overview'] },
  { label: 'Files', href: '/home', pages: ['home', 'files', 'trash'] },
  { label: 'Jobs', href: '/jobs', pages: ['jobs', 'job', 'run'] },
];

interface Props {
  page: Page | undefined;
  visitor: Visitor | undefined;
  cluster: Cluster | undefined;
  isLost: boolean;
}

export function TopBar({ page, visitor, cluster, isLost }: Props): VNode {
  const choices = SECTIONS.map((section) => ({ ...section, isCurrent: !!page && section.pages.includes(page.name) }));
  const [worst] = cluster?.problems ?? [];
  const health = isLost ? 'No contact' : worst ? counted(cluster!.problems.length, 'problem') : 'Healthy';
  return (
    <header class="top-bar">
      <a class="brand" href="/overview" aria-label="Howdah">
        <img src="/assets/icon.svg" alt="" />
        <span class="optional">Howdah</span>
      </a>
      <Choices look="sections" label="Sections" choices={choices} />
      {(cluster ?? isLost) && (
        <a
          class={`health ${isLost ? 'critical' : (worst?.severity ?? 'good')}`}
          href="/overview"
          aria-label={health}
          title={worst?.title}
        >
          <span class="optional">{health}</span>
        </a>
      )}
      {visitor && (
        <span class="visitor optional" title="You act as this user">
          <Name of={visitor.user} />
        </span>
      )}
      {visitor?.hasToken && (
        <Button onClick={() => attempt(command('sign-out', {}).then(() => location.reload()))}>Sign out</Button>
      )}
      <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
    </header>
  );
}
