/** A path of the file system as part of a URL. */
export const encodePath = (path: string): string => path.split('/').map(encodeURIComponent).join('/');

export const filesAddress = (path: string): string => `/files${encodePath(path)}`;

export const JOB_TABS = ['overview', 'tasks', 'counters', 'settings'] as const;
export type JobTab = (typeof JOB_TABS)[number];

export function jobAddress(id: string, tab: JobTab = 'overview'): string {
  return `/jobs/${encodeURIComponent(id)}${tab === 'overview' ? '' : `/${tab}`}`;
}

const PLAIN_PAGES = ['overview', 'home', 'trash', 'jobs', 'run'] as const;

/** `home` stands for the visitor's own directory. */
export type Page =
  { name: (typeof PLAIN_PAGES)[number] } | { name: 'files'; path: string } | { name: 'job'; id: string; tab: JobTab };

/** The page at a URL's path, if there is one. */
export function pageAt(pathname: string): Page | undefined {
  const [first, ...rest] = segmentsOf(pathname) ?? [];
  if (first === 'files') return { name: 'files', path: `/${rest.join('/')}` };
  const [id, wantedTab = 'overview'] = rest;
  if (id === undefined) {
    const name = PLAIN_PAGES.find((page) => page === first);
    return name && { name };
  }
  const tab = JOB_TABS.find((known) => known === wantedTab);
  return first === 'jobs' && tab && rest.length <= 2 ? { name: 'job', id, tab } : undefined;
}

/** `undefined` if an escape is malformed. */
export function segmentsOf(encodedPath: string): string[] | undefined {
  try {
    return encodedPath.split('/').filter(Boolean).map(decodeURIComponent);
  } catch {
    return undefined;
  }
}
