// The operations that change the tree, or a path's attributes.
import { posix } from 'node:path';
import { deleteOrRefuse, renameOrFail, renameOrRefuse, setReplicationOrRefuse } from '../hadoop-answers.ts';
import { statusOf, type Call, type Operations } from './call.ts';
import { illegalArgument, invalidParameter } from './parameters.ts';

/** For a time it means "as it is", and for a quota "none". */
const UNSET = -1;

export const changeOperations: Operations = {
  async 'PUT MKDIRS'({ dfs, path, parameters }) {
    await dfs.mkdir(path, { recursive: true, mode: parameters.mode('permission') });
    return { boolean: true };
  },

  async 'PUT RENAME'({ dfs, path, parameters }) {
    const target = absolute('destination', parameters.text('destination') ?? parameters.missing('destination'));
    const options = parameters.options('renameoptions', ['NONE', 'OVERWRITE', 'TO_TRASH']);
    if (!options) return { boolean: await renameOrRefuse(dfs, path, target) };
    return renameOrFail(dfs, path, target, options.has('OVERWRITE'));
  },

  async 'DELETE DELETE'({ dfs, path, parameters }) {
    return { boolean: await deleteOrRefuse(dfs, path, parameters.flag('recursive') ?? false) };
  },

  async 'POST TRUNCATE'({ dfs, path, parameters }) {
    await dfs.truncate(path, parameters.integer('newlength', 0) ?? parameters.missing('newlength'));
    return { boolean: true };
  },

  'POST CONCAT'({ dfs, path, parameters }) {
    const sources = (parameters.text('sources') ?? parameters.missing('sources')).split(',');
    return dfs.concat(
      path,
      sources.map((source) => absolute('sources', source)),
    );
  },

  async 'PUT SETREPLICATION'({ dfs, path, parameters, connection }) {
    const replication = parameters.integer('replication', 1) ?? connection.settings.get('replication');
    return { boolean: await setReplicationOrRefuse(dfs, path, replication) };
  },

  'PUT SETPERMISSION': ({ dfs, path, parameters }) => dfs.setPermission(path, parameters.mode('permission') ?? 0o755),

  'PUT REMOVEACL': removeAcl,
  'PUT REMOVEDEFAULTACL': removeAcl,

  'PUT SETOWNER'({ dfs, path, parameters }) {
    const [owner, group] = [parameters.text('owner'), parameters.text('group')];
    if (owner === undefined && group === undefined) throw illegalArgument('Both owner and group are empty.');
    return dfs.setOwner(path, { owner, group });
  },

  'PUT SETTIMES'({ dfs, path, parameters }) {
    const timeOf = (name: string): number | undefined => {
      const timeMs = parameters.integer(name, UNSET);
      if (timeMs === Infinity) throw invalidParameter(name, 'It is too large for a time in milliseconds');
      return timeMs === UNSET ? undefined : timeMs;
    };
    return dfs.setTimes(path, { modifiedMs: timeOf('modificationtime'), accessedMs: timeOf('accesstime') });
  },

  'PUT SETQUOTA'({ dfs, path, parameters }) {
    const quotaOf = (name: string): number | null | undefined => {
      const quota = parameters.integer(name, UNSET);
      if (quota === UNSET) return null;
      return quota === Infinity ? undefined : quota;
    };
    return dfs.setQuota(path, { names: quotaOf('namespacequota'), bytes: quotaOf('storagespacequota') });
  },
};

/** No path has any entries to remove. */
async function removeAcl(call: Call): Promise<void> {
  await statusOf(call);
}

function absolute(name: string, path: string): string {
  if (!path.startsWith('/')) throw invalidParameter(name, `${path} is not an absolute path`);
  return posix.resolve(path);
}
