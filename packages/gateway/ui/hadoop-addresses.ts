import { jobIdOf } from '#client';
import { filesAddress, jobAddress } from '#web';

/** Where Hadoop has shown jobs. It goes by the port that the browser asked for, which may be a tunnel's. */
const JOB_PORTS = ['8088', '50030'];
const JOB_PAGES = /^\/(?:proxy|cluster\/app|jobhistory\/job|jobbrowser\/jobs)\/((?:application|job)_\w+)/;
const JOB_LISTS = /^\/(cluster(\/apps.*)?|jobhistory(\/app)?|jobbrowser|jobtracker\.jsp)\/?$/;

/** The page that takes the place of one of Hadoop's or Hue's. A path after `#` is the browser's to follow. */
export function successorOf({ pathname, port, searchParams }: URL): string | undefined {
  if (pathname === '/') return JOB_PORTS.includes(port) ? '/jobs' : '/overview';
  if (/^\/(index\.html|dfshealth\.(html|jsp)|cluster\/nodes)$/.test(pathname)) return '/overview';
  if (/^\/(explorer\.html|nn_browsedfscontent\.jsp)$/.test(pathname)) return '/files/';
  if (pathname === '/browseDirectory.jsp') return filesAddress(`/${searchParams.get('dir')?.replace(/^\//, '') ?? ''}`);
  if (/^\/filebrowser\/?$/.test(pathname)) return '/home';
  if (/^\/filebrowser\/view=?\//.test(pathname)) return pathname.replace(/^\/filebrowser\/view=?/, '/files');
  if (JOB_LISTS.test(pathname)) return '/jobs';
  const id = pathname === '/jobdetails.jsp' ? searchParams.get('jobid') : JOB_PAGES.exec(pathname)?.[1];
  return id ? jobAddress(jobIdOf(id)) : undefined;
}
