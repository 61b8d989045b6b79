import { expect, test } from 'vitest';
import { successorOf } from './hadoop-addresses.ts';

test.each([
  [':9870/', '/overview'],
  [':50070/dfshealth.jsp', '/overview'],
  [':8088/', '/jobs'],
  [':8088/cluster/apps/RUNNING', '/jobs'],
  [':50030/jobtracker.jsp', '/jobs'],
  [':9870/explorer.html', '/files/'],
  [':50070/browseDirectory.jsp?dir=/a b/c', '/files/a%20b/c'],
  [':8000/filebrowser/', '/home'],
  [':8000/filebrowser/view=/user/a%20b', '/files/user/a%20b'],
  [':8088/proxy/application_17_0002/', '/jobs/job_17_0002'],
  [':8088/cluster/app/application_17_0002', '/jobs/job_17_0002'],
  [':50030/jobdetails.jsp?jobid=job_17_0002', '/jobs/job_17_0002'],
  [':50030/jobdetails.jsp?jobid=//example.org', '/jobs/%2F%2Fexample.org'],
  [':8088/jobs', undefined],
])('localhost%s leads to %s', (address, successor) => {
  expect(successorOf(new URL(`http://localhost${address}`))).toBe(successor);
});
