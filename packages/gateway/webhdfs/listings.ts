import { hasCode } from '#base';
import { toWebHdfsStatus, type WebHdfsStatus } from '#client';
import { statusOf, type Call, type Operation, type Operations } from './call.ts';
import { JSON_HEADERS, stream } from './streaming.ts';

interface Page {
  statuses: WebHdfsStatus[];
  remaining: number;
}

const getStatus: Operation = async (call) => ({ FileStatus: toWebHdfsStatus('', await statusOf(call)) });

export const listingOperations: Operations = {
  'GET GETFILESTATUS': getStatus,
  'GET GETFILELINKSTATUS': getStatus,
  'GET LISTSTATUS': (call) => stream(call.http, 200, JSON_HEADERS, wholeListing(call)),
  async 'GET LISTSTATUS_BATCH'(call) {
    const { statuses, remaining } = await pageOf(call, call.parameters.text('startafter') ?? '');
    const partialListing = { FileStatuses: { FileStatus: statuses } };
    return { DirectoryListing: { partialListing, remainingEntries: remaining } };
  },
};

async function* wholeListing(call: Call): AsyncGenerator<string> {
  const entriesOf = ({ statuses }: Page): string => JSON.stringify(statuses).slice(1, -1);
  let page = await pageOf(call, '');
  yield `{"FileStatuses":{"FileStatus":[${entriesOf(page)}`;
  while (page.remaining > 0) {
    page = await pageOf(call, page.statuses.at(-1)!.pathSuffix);
    if (page.statuses.length > 0) yield `,${entriesOf(page)}`;
  }
  yield ']}}';
}

/** A file lists as itself. */
async function pageOf(call: Call, startAfter: string): Promise<Page> {
  try {
    const { entries, remaining } = await call.layer.call('List', { path: call.path, startAfter });
    return { statuses: entries.map((entry) => toWebHdfsStatus(entry.name, entry)), remaining };
  } catch (error) {
    if (!hasCode(error, 'NOT_A_DIRECTORY')) throw error;
    return { statuses: [toWebHdfsStatus('', await statusOf(call))], remaining: 0 };
  }
}
