import type { Row } from './rows.ts';

/** With one worker, no map output would cross a connection. */
const DATA_NODES: Record<string, number> = { put: 1, cat: 1, sort: 2 };

/** The same work with TLS and without it. Both clusters are on loopback, so the difference is TLS alone. */
export function tlsRows(rows: readonly Row[]): Row[] {
  return rows
    .filter(({ name }) => name in DATA_NODES)
    .map((row) => ({
      ...row,
      name: `${row.name}-tls`,
      title: `${row.title}, with TLS and with no reads straight from disk`,
      dataNodes: DATA_NODES[row.name],
      wire: 'tls',
      peers: ['no-tls'],
      floors: {},
      targets: {},
    }));
}
