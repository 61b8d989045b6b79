// What both ends of WebHDFS agree on: the gateway writes these shapes, and the client reads them.
import type { FileStatus } from '../file-system.ts';

export const WEBHDFS_PREFIX = '/webhdfs/v1';

export interface WebHdfsStatus {
  /** The name within a listed directory, and empty for the path that was asked about. */
  pathSuffix: string;
  type: 'FILE' | 'DIRECTORY' | 'SYMLINK';
  length: number;
  owner: string;
  group: string;
  /** In octal. */
  permission: string;
  accessTime: number;
  modificationTime: number;
  blockSize: number;
  replication: number;
  fileId?: number;
  childrenNum?: number;
  storagePolicy?: number;
}

/** A quota of -1 is none. */
export interface WebHdfsSummary {
  fileCount: number;
  directoryCount: number;
  length: number;
  spaceConsumed: number;
  quota: number;
  spaceQuota: number;
}

export interface WebHdfsException {
  exception: string;
  javaClassName: string;
  message: string;
}

export function toWebHdfsStatus(
  pathSuffix: string,
  status: Omit<FileStatus, 'path'> & { childCount: number },
): WebHdfsStatus {
  return {
    accessTime: status.accessedMs,
    blockSize: status.blockSize,
    childrenNum: status.childCount,
    fileId: status.inodeId,
    group: status.group,
    length: status.length,
    modificationTime: status.modifiedMs,
    owner: status.owner,
    pathSuffix,
    permission: status.mode.toString(8),
    replication: status.replication,
    storagePolicy: 0,
    type: status.isDirectory ? 'DIRECTORY' : 'FILE',
  };
}

export function fromWebHdfsStatus(path: string, status: WebHdfsStatus): FileStatus {
  return {
    path,
    isDirectory: status.type === 'DIRECTORY',
    length: status.length,
    inodeId: status.fileId ?? 0,
    owner: status.owner,
    group: status.group,
    mode: parseInt(status.permission, 8) & 0o1777,
    modifiedMs: status.modificationTime,
    accessedMs: status.accessTime,
    replication: status.replication,
    blockSize: status.blockSize,
  };
}

export function encodePath(path: string): string {
  return path.split('/').map(encodeURIComponent).join('/');
}
