import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { OverviewPage, ProblemNotice } from '../overview/overview-page.tsx';
import { formatClock } from '../data/format.ts';
import { useLive, type Live } from '../data/live.ts';
import { address, navigate } from '../data/navigation.ts';
import { lostSinceMs, needsSignIn } from '../data/requests.ts';
import { useStore } from '../data/store.ts';
import { FilesPage } from '../files/files-page.tsx';
import { TrashPage } from '../files/trash-page.tsx';
import { UploadTray } from '../files/upload-tray.tsx';
import { filesAddress, pageAt, segmentsOf, type Cluster, type Page, type Visitor } from '../index.ts';
import { RunPage } from '../jobs/example-form.tsx';
import { JobPage } from '../jobs/job-page.tsx';
import { JobsPage } from '../jobs/jobs-page.tsx';
import { Empty, Loaded, Notice, useTitle } from '../parts/basics.tsx';
import { DialogSlot } from '../parts/dialog.tsx';
import { ToastSlot } from '../parts/toast.tsx';
import { SignInPage } from './sign-in-page.tsx';
import { TopBar } from './top-bar.tsx';

const HEALTH_EVERY_MS = 2000;

export function App(): VNode {
  return useStore(needsSignIn) ? <SignInPage /> : <Workspace />;
}

function Workspace(): VNode {
  const url = useStore(address);
  const page = pageAt(url.pathname);
  const visitor = useLive('visitor', {});
  const cluster = useLive('cluster', {}, () => HEALTH_EVERY_MS);
  const lostMs = useStore(lostSinceMs);
  // While a master is away, pages go on showing what it last said.
  const outage = cluster.value?.storage && cluster.value.slots ? undefined : cluster.value?.problems[0];
  const main = useRef<HTMLElement>(null);
  // The link that led here may be gone, and the keyboard's place with it.
  useEffect(() => {
    if (history.length > 1 && document.activeElement === document.body) main.current!.focus({ preventScroll: true });
  }, [url.pathname]);
  return (
    <>
      <a class="skip button" href="#main">
        Skip to the content
      </a>
      <TopBar page={page} visitor={visitor.value} cluster={cluster.value} isLost={lostMs !== undefined} />
      <main id="main" ref={main} tabIndex={-1} class={lostMs === undefined ? undefined : 'stale'}>
        {lostMs !== undefined && (
          <Notice tone="critical" title={`Lost the cluster at ${formatClock(lostMs)}`}>
            <p>
              What you see is from before that. This page keeps trying. If the cluster was stopped,{' '}
              <code>howdah start</code> brings it back.
            </p>
          </Notice>
        )}
        {outage && page?.name !== 'overview' && <ProblemNotice problem={outage} />}
        <Loaded live={visitor}>{(known) => contentOf(page, url, known, cluster)}</Loaded>
      </main>
      <aside class="corner">
        <ToastSlot />
        <UploadTray />
      </aside>
      <DialogSlot />
    </>
  );
}

function contentOf(page: Page | undefined, url: URL, visitor: Visitor, cluster: Live<Cluster>): VNode {
  // Hadoop's and Hue's file browsers keep the path after a hash, which the gateway never sees.
  const hashed = url.hash.startsWith('#/') ? segmentsOf(url.hash.slice(1)) : undefined;
  if (hashed && (page?.name === 'home' || page?.name === 'files')) return <Redirect to={`/${hashed.join('/')}`} />;
  switch (page?.name) {
    case 'overview':
      return <OverviewPage cluster={cluster} visitor={visitor} />;
    case 'home':
      return <Redirect to={visitor.home} />;
    case 'files':
      return <FilesPage key={page.path} path={page.path} />;
    case 'trash':
      return <TrashPage />;
    case 'jobs':
      return <JobsPage />;
    case 'job':
      return <JobPage key={page.id} id={page.id} tab={page.tab} />;
    case 'run':
      return <RunPage visitor={visitor} />;
    case undefined:
      return <NoSuchPage />;
  }
}

function Redirect({ to }: { to: string }): null {
  useLayoutEffect(() => navigate(filesAddress(to), { replace: true }), [to]);
  return null;
}

function NoSuchPage(): VNode {
  useTitle('No such page');
  return (
    <Empty icon="alert" title="There is no such page">
      <p>
        Start again from the <a href="/overview">cluster</a>, your <a href="/home">files</a> or the{' '}
        <a href="/jobs">jobs</a>.
      </p>
    </Empty>
  );
}
