export interface FileStatus {
  /** Absolute, with no scheme. */
  path: string;
  isDirectory: boolean;
  length: number;
  /** Stays the same when the file is renamed. */
  inodeId: number;
  owner: string;
  group: string;
  /** Permission bits and the sticky bit. */
  mode: number;
  modifiedMs: number;
  accessedMs: number;
  /** 0 for a directory, as is `blockSize`. */
  replication: number;
  blockSize: number;
  /** Set for a local link, pipe or device, such as /dev/stdout: one writes through it, and never replaces it. */
  isSpecial?: boolean;
}

export interface BlockRange {
  offset: number;
  length: number;
  /** The hosts that hold a copy. */
  hosts: string[];
}

export interface FileReader {
  readonly status: FileStatus;
  /** Covers the file, in order. Any block may be short. */
  readonly blocks: readonly BlockRange[];
  /** Verified bytes from `start` up to `end` or the end of the file. Each chunk is the consumer's to keep or change. */
  read(start?: number, end?: number): AsyncIterable<Buffer>;
}

export interface FileWriter {
  /** Resolves when there is room for more. The writer keeps `chunk`, so the caller must not change it afterwards. */
  write(chunk: Buffer): Promise<void>;
  /** Resolves when the whole file is on disk. */
  close(): Promise<void>;
  /** Gives up and removes the unfinished file. It never fails. */
  abort(): Promise<void>;
}

export interface CreateOptions {
  overwrite?: boolean;
  /** Creates missing parent directories. */
  parents?: boolean;
  mode?: number;
  replication?: number;
  blockSize?: number;
  /** A hint that the file will not be read soon, and should not push other data out of memory. */
  uncached?: boolean;
}

export interface RenameOptions {
  /**
   * What may be at the target, to be replaced in the same step: `file` allows a file or an empty directory, as in
   * POSIX, and `tree` allows anything. By default an existing target is an error.
   */
  replace?: 'file' | 'tree';
}

/**
 * What commands and jobs need of a file system, be it the cluster's or this machine's. Paths are absolute or relative
 * to `workingDirectory`, and have no scheme. Faults are `HowdahError`s that name the path. A change is on disk when
 * its promise resolves.
 */
export interface FileSystem {
  /** Put before a path, it makes a URI: `hdfs://localhost:9000` or `file:`. */
  readonly uri: string;
  /** Another URI that means the same. */
  readonly alias?: string;
  readonly workingDirectory: string;
  /** `undefined` if there is no such path, which includes a path through a file. */
  stat(path: string): Promise<FileStatus | undefined>;
  /** A directory's children, in the byte order of their names. */
  list(path: string): AsyncIterable<FileStatus>;
  mkdir(path: string, options?: { recursive?: boolean; mode?: number }): Promise<void>;
  /** `target` is the new name itself, never a directory to move into. */
  rename(source: string, target: string, options?: RenameOptions): Promise<void>;
  /** Without `recursive`, a directory must be empty. */
  remove(path: string, options?: { recursive?: boolean }): Promise<void>;
  open(path: string): Promise<FileReader>;
  create(path: string, options?: CreateOptions): Promise<FileWriter>;
}
