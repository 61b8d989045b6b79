// The gateway knows a local caller by its socket, so a browser acts with all its user's rights. These checks keep the
// pages of other sites from borrowing them.
import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';

/** Where data is served. Every other path is a page of the UI or a part of one. */
const DATA_PATHS = /^\/(webhdfs|api)(\/|$)/;

/** On every answer, unless its route sets another value. With this policy a browser runs and loads nothing for it. */
export const PROTECTIVE_HEADERS = new Map([
  ['Content-Security-Policy', "default-src 'none'; frame-ancestors 'none'; sandbox allow-downloads"],
  ['X-Content-Type-Options', 'nosniff'],
  ['Cross-Origin-Resource-Policy', 'same-origin'],
  ['Referrer-Policy', 'same-origin'],
  ['Cache-Control', 'no-store'],
]);

/** Why the request must not be served, if so. `path` is as the router sees it, and `hostNames` are in lower case. */
export function objectionTo(request: IncomingMessage, path: string, hostNames: readonly string[]): string | undefined {
  const { host = '' } = request.headers;
  if (!namesThisServer(host, hostNames)) {
    return `This server does not answer to the name "${host}". Use an IP address, or ${hostNames.join(' or ')}.`;
  }
  if (isFromAnotherOrigin(request) && !(followsLink(request) && !DATA_PATHS.test(path))) {
    return 'This request was made by a page of another site. To open the address, paste it into the address bar.';
  }
  return undefined;
}

/** Another site can point a name of its own at us, but cannot have an address as its name. Any port may be a tunnel. */
function namesThisServer(host: string, hostNames: readonly string[]): boolean {
  const name = host.toLowerCase().replace(/:\d+$/, '');
  return hostNames.includes(name) || isIP(name.replace(/^\[(.*)\]$/, '$1')) !== 0;
}

/** `same-site` is not enough: to a browser, all the ports of localhost are one site. */
function isFromAnotherOrigin({ headers }: IncomingMessage): boolean {
  const { origin, host, 'sec-fetch-site': site } = headers;
  if (site !== undefined && site !== 'same-origin' && site !== 'none') return true;
  return origin !== undefined && origin.replace(/^https?:\/\//, '') !== host;
}

function followsLink({ method, headers }: IncomingMessage): boolean {
  return method === 'GET' && headers['sec-fetch-mode'] === 'navigate' && headers['sec-fetch-dest'] === 'document';
}
