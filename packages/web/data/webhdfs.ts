import { encodePath } from '../index.ts';
import { RequestError, unreachable } from './requests.ts';

type Parameters = Record<string, string>;

function urlOf(op: string, path: string, parameters: Parameters): string {
  return `/webhdfs/v1${encodePath(path)}?${new URLSearchParams({ op, ...parameters }).toString()}`;
}

export const downloadAddress = (path: string): string => urlOf('OPEN', path, { data: 'true' });

export const makeDirectory = (path: string): Promise<void> => send('PUT', urlOf('MKDIRS', path, {}));

export function rename(path: string, destination: string, { replace = false } = {}): Promise<void> {
  return send('PUT', urlOf('RENAME', path, { destination, renameoptions: replace ? 'OVERWRITE' : 'NONE' }));
}

export const remove = (path: string): Promise<void> => send('DELETE', urlOf('DELETE', path, { recursive: 'true' }));

export function setPermission(path: string, mode: number): Promise<void> {
  return send('PUT', urlOf('SETPERMISSION', path, { permission: mode.toString(8) }));
}

export function setOwner(path: string, owner: string, group: string): Promise<void> {
  return send('PUT', urlOf('SETOWNER', path, { owner, group }));
}

export function setReplication(path: string, replication: number): Promise<void> {
  return send('PUT', urlOf('SETREPLICATION', path, { replication: String(replication) }));
}

interface Transfer {
  content: Blob;
  signal: AbortSignal;
  onProgress(sentBytes: number): void;
}

/** Makes missing parents. */
export function create(path: string, transfer: Transfer): Promise<void> {
  return send('PUT', urlOf('CREATE', path, { data: 'true' }), transfer);
}

/** `fetch` does not tell how far an upload has come. */
function send(method: string, url: string, transfer?: Transfer): Promise<void> {
  return new Promise((resolve, reject) => {
    transfer?.signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(method, url);
    request.responseType = 'json';
    request.upload.onprogress = ({ loaded }) => transfer?.onProgress(loaded);
    request.onerror = request.onabort = () => reject(unreachable());
    request.onload = () => (request.status < 300 ? resolve() : reject(faultOf(request)));
    transfer?.signal.addEventListener('abort', () => request.abort());
    request.send(transfer?.content.slice(0, undefined, 'application/octet-stream'));
  });
}

function faultOf({ response, status }: XMLHttpRequest): RequestError {
  const fault = (response as { RemoteException?: { exception: string; message: string } } | null)?.RemoteException;
  const code = fault?.exception === 'FileAlreadyExistsException' ? 'ALREADY_EXISTS' : 'REFUSED';
  return new RequestError(code, fault?.message ?? `The gateway answered with status ${status}.`);
}
