import type { MethodDefinition } from '@grpc/proto-loader';
import { pathError } from '#base';
import type { Dfs, DfsStatus } from '#client';
import type { Session } from '../../sessions.ts';
import type { hadoop } from '../messages.ts';
import type { HdfsService } from '../service.ts';
import type { Locations } from './locations.ts';

/** What a handler has besides its request. */
export interface Call {
  service: HdfsService;
  session: Session;
  locations: Locations;
  /** The same each time that the client sends this call. It is good for one change. */
  requestId: string;
  /** It makes its change under `requestId`. */
  dfs: Dfs;
}

type Methods = hadoop.ClientProtocolDefinition;
type Answer<Reply> = keyof Reply extends never ? void : Reply;

export type Handlers = {
  [Name in keyof Methods as string extends Name ? never : Name]: Methods[Name] extends MethodDefinition<
    infer _RequestInit,
    infer Reply,
    infer Request,
    infer _Reply
  >
    ? (request: Request, call: Call) => Answer<Reply> | Promise<Answer<Reply>>
    : never;
};

export async function existing(dfs: Dfs, path: string): Promise<DfsStatus> {
  const status = await dfs.stat(path);
  if (!status) throw pathError('NOT_FOUND', path);
  return status;
}

/** HDFS keeps the permission bits and the sticky bit, and drops whatever else a client sends. */
export function modeOf(permission: hadoop.Permission | null): number {
  return (permission?.mode ?? 0) & 0o1777;
}

export function describeFile(status: Omit<DfsStatus, 'path'>, name = ''): hadoop.FileStatusInit {
  const { mode, length, owner, group, modifiedMs, accessedMs, replication, blockSize, inodeId, childCount } = status;
  const type = status.isDirectory ? 'DIRECTORY' : 'FILE';
  return {
    type,
    name: Buffer.from(name),
    permission: { mode },
    length,
    owner,
    group,
    modifiedMs,
    accessedMs,
    replication,
    blockSize,
    inodeId,
    childCount,
  };
}
