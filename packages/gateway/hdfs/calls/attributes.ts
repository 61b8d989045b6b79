import { HowdahError } from '#base';
import { required } from '#rpc';
import { setReplicationOrRefuse } from '../../hadoop-answers.ts';
import { failToChangeXattr, xattrsOrFail } from '../../hadoop-answers.ts';
import type { hadoop } from '../messages.ts';
import { existing, modeOf, type Handlers } from './call.ts';

const STICKY_BIT = 0o1000;
/** By a request's flags, of which neither and both allow anything. */
const XATTR_CONDITIONS = [undefined, 'create', 'replace'] as const;

/** Calls on what a file says of itself. */
export const ATTRIBUTE_CALLS = {
  setPermission: ({ path, permission }, { dfs }) => dfs.setPermission(path, modeOf(permission)),

  setOwner: ({ path, owner, group }, { dfs }) =>
    dfs.setOwner(path, { owner: owner || undefined, group: group || undefined }),

  setTimes({ path, modifiedMs, accessedMs }, { dfs }) {
    const given = (timeMs: number): number | undefined => (timeMs === -1 ? undefined : timeMs);
    return dfs.setTimes(path, { modifiedMs: given(modifiedMs), accessedMs: given(accessedMs) });
  },

  async setReplication({ path, replication }, { dfs }) {
    return { result: await setReplicationOrRefuse(dfs, path, replication) };
  },

  setQuota({ path, names, bytes, storageType }, { dfs }) {
    if (storageType !== 0) throw new HowdahError('UNSUPPORTED', 'Howdah has no quotas by storage type.');
    const given = (quota: number): number | null | undefined => {
      if (quota >= 2 ** 63) return undefined;
      return quota === -1 ? null : Math.min(quota, Number.MAX_SAFE_INTEGER);
    };
    return dfs.setQuota(path, { names: given(names), bytes: given(bytes) });
  },

  setXAttr({ path, xattr, flags }, { dfs }) {
    return dfs
      .setXattr(path, nameOf(xattr), Buffer.from(xattr?.value ?? []), XATTR_CONDITIONS[flags])
      .catch(failToChangeXattr);
  },

  removeXAttr: ({ path, xattr }, { dfs }) => dfs.removeXattr(path, nameOf(xattr)).catch(failToChangeXattr),

  async getXAttrs({ path, xattrs: wanted }, { dfs }) {
    return { xattrs: (await xattrsOrFail(dfs, path, wanted.map(nameOf))).map(describeXattr) };
  },

  listXAttrs: async ({ path }, { dfs }) => ({ xattrs: [...(await dfs.getXattrs(path))].map(describeXattr) }),

  /** No file has any entries beyond its mode. */
  async getAclStatus({ path }, { dfs }) {
    const { owner, group, mode } = await existing(dfs, path);
    return { status: { owner, group, sticky: (mode & STICKY_BIT) !== 0, permission: { mode } } };
  },
} satisfies Partial<Handlers>;

function nameOf(xattr: hadoop.Xattr | null): string {
  const { space, name } = required(xattr, 'attribute');
  return `${space}.${name}`;
}

function describeXattr([name, value]: [string, Buffer]): hadoop.XattrInit {
  const dot = name.indexOf('.');
  return { space: name.slice(0, dot) as hadoop.XattrNamespace, name: name.slice(dot + 1), value };
}
