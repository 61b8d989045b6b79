import { HowdahError, pathError, type ErrorCode, type PathErrorCode } from '#base';
import type { WebHdfsException } from './protocol.ts';

const MAX_REASON_CHARACTERS = 500;

/** What a request is about, for messages: the path on the server, and the whole URI. */
export interface Subject {
  path: string;
  uri: string;
}

/** The first that fits the exception's name and message. */
const CODES: [RegExp, ErrorCode][] = [
  [/^FileNotFound.*Path is not a file|^FileAlreadyExists.*as a directory/, 'IS_A_DIRECTORY'],
  [/^ParentNotDirectory|^AccessControl.*is not a directory/, 'NOT_A_DIRECTORY'],
  [/^FileNotFound/, 'NOT_FOUND'],
  [/^FileAlreadyExists/, 'ALREADY_EXISTS'],
  [/^PathIsNotEmptyDirectory/, 'NOT_EMPTY'],
  [/^(AccessControl|Security|Authorization)/, 'PERMISSION_DENIED'],
  [/^\w*IllegalArgument|^InvalidPath/, 'INVALID_ARGUMENT'],
  [/^UnsupportedOperation/, 'UNSUPPORTED'],
  [/^\w*QuotaExceeded/, 'QUOTA_EXCEEDED'],
  [/^AlreadyBeingCreated/, 'LEASE_HELD'],
  [/^SafeMode/, 'SAFE_MODE'],
  [/^(Standby|Retriable|RecoveryInProgress)/, 'UNAVAILABLE'],
];

/** Without an explanation that is worth more than our own words. */
export function faultAt(code: PathErrorCode, { path, uri }: Subject): HowdahError {
  return new HowdahError(code, pathError(code, uri).message, { path });
}

/** A server's refusal, as the fault that our own file system would have reported. */
export function remoteFault({ path, uri }: Subject, status: number, body: string): HowdahError {
  const fault = (code: ErrorCode, reason: string): HowdahError =>
    new HowdahError(code, `\`${uri}': ${oneLine(reason)}`, { path });
  if (status === 401) {
    const remedy = 'For Howdah, use swebhdfs:// with a token in HOWDAH_WEBHDFS_TOKEN. Kerberos is not supported';
    return fault('UNAUTHENTICATED', `The server asks who you are. ${remedy}`);
  }
  const remote = exceptionIn(body);
  if (!remote) return fault('UNAVAILABLE', `The server answered ${status}, and not in WebHDFS: ${body}`);
  const code = CODES.find(([pattern]) => pattern.test(`${remote.exception} ${remote.message}`))?.[1];
  return fault(code ?? 'BAD_STATE', String(remote.message));
}

function exceptionIn(body: string): WebHdfsException | undefined {
  try {
    return (JSON.parse(body) as { RemoteException?: WebHdfsException }).RemoteException;
  } catch {
    return undefined;
  }
}

/** Hadoop's stack trace follows on further lines, and no server should be able to steer a terminal. */
function oneLine(text: string): string {
  return /^\P{Cc}*/u.exec(text)![0].slice(0, MAX_REASON_CHARACTERS);
}
