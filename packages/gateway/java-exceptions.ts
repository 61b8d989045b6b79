import { HowdahError, messageOf, type ErrorCode } from '#base';

const HADOOP = 'org.apache.hadoop';
const IO = 'java.io.IOException';

/** What Hadoop calls each fault. Its clients act on these names, over both protocols. */
const CLASS_NAMES: Record<ErrorCode, string> = {
  NOT_FOUND: 'java.io.FileNotFoundException',
  ALREADY_EXISTS: `${HADOOP}.fs.FileAlreadyExistsException`,
  NOT_A_DIRECTORY: `${HADOOP}.fs.ParentNotDirectoryException`,
  IS_A_DIRECTORY: 'java.io.FileNotFoundException',
  NOT_EMPTY: `${HADOOP}.fs.PathIsNotEmptyDirectoryException`,
  PERMISSION_DENIED: `${HADOOP}.security.AccessControlException`,
  UNAUTHENTICATED: `${HADOOP}.security.AccessControlException`,
  INVALID_ARGUMENT: `${HADOOP}.HadoopIllegalArgumentException`,
  UNSUPPORTED: 'java.lang.UnsupportedOperationException',
  LIMIT_EXCEEDED: IO,
  QUOTA_EXCEEDED: `${HADOOP}.hdfs.protocol.DSQuotaExceededException`,
  NO_SPACE: IO,
  LEASE_HELD: `${HADOOP}.hdfs.protocol.AlreadyBeingCreatedException`,
  LEASE_LOST: `${HADOOP}.hdfs.server.namenode.LeaseExpiredException`,
  SAFE_MODE: `${HADOOP}.hdfs.server.namenode.SafeModeException`,
  CORRUPT_DATA: IO,
  BLOCK_UNREADABLE: IO,
  WRITE_FAILED: IO,
  BAD_INPUT: IO,
  BAD_STATE: IO,
  JOB_FAILED: IO,
  UNAVAILABLE: IO,
  TIMED_OUT: IO,
  CANCELLED: IO,
  INTERNAL: IO,
};

/** Clients look for these, where the shell has words of its own. */
const WORDS: Partial<Record<ErrorCode, (path: string) => string>> = {
  NOT_FOUND: (path) => `File does not exist: ${path}`,
  IS_A_DIRECTORY: (path) => `Path is not a file: ${path}`,
  NOT_A_DIRECTORY: (path) => `${path} (is not a directory)`,
};

/** A fault as a stock client is told of it. Throw one where a call's exception is not the usual one for its code. */
export class JavaException extends Error {
  constructor(
    readonly className: string,
    message: string,
  ) {
    super(message);
  }
}

export function asJavaException(error: unknown): JavaException {
  if (error instanceof JavaException) return error;
  if (!(error instanceof HowdahError)) return new JavaException(IO, messageOf(error));
  const { code, message, path } = error;
  if (code === 'QUOTA_EXCEEDED' && message.startsWith('The NameSpace quota')) {
    return new JavaException(`${HADOOP}.hdfs.protocol.NSQuotaExceededException`, message);
  }
  const isInShellsWords = path !== undefined && message.startsWith(`\`${path}': `);
  return new JavaException(CLASS_NAMES[code], (isInShellsWords && WORDS[code]?.(path)) || message);
}
