import type { VNode } from 'preact';
import { useLive } from '../data/live.ts';
import { childOf, nameOf, parentOf } from '../data/paths.ts';
import { filesAddress } from '../index.ts';
import { Empty, Loaded, Name, PathLink, useTitle, type Parent } from '../parts/basics.tsx';
import { DirectoryView } from './directory-view.tsx';
import { FileView } from './file-view.tsx';

export function FilesPage({ path }: { path: string }): VNode {
  useTitle(nameOf(path));
  const live = useLive('entry', { path }, () => 2000);
  const entry = live.value;
  const heading = <Breadcrumbs path={path} />;
  if (entry?.isDirectory) return <DirectoryView path={path} entry={entry} heading={heading} />;
  if (entry) return <FileView path={path} entry={entry} heading={heading} />;
  return (
    <>
      <div class="heading">{heading}</div>
      <Loaded live={live}>
        {() => (
          <Empty icon="folder" title="There is no such file or folder">
            <p>
              Look in <PathLink path={parentOf(path)} />, or in the <a href="/trash">trash</a>.
            </p>
          </Empty>
        )}
      </Loaded>
    </>
  );
}

function Breadcrumbs({ path }: { path: string }): VNode {
  const paths = ['/'];
  for (const name of path.split('/').filter(Boolean)) paths.push(childOf(paths.at(-1)!, name));
  const label = (at: string): Parent['children'] => (at === '/' ? 'File system' : <Name of={nameOf(at)} />);
  return (
    <nav class="breadcrumbs" aria-label="Path">
      {paths.slice(0, -1).map((above) => (
        <span>
          <a href={filesAddress(above)}>{label(above)}</a>
        </span>
      ))}
      <h1>{label(path)}</h1>
    </nav>
  );
}
