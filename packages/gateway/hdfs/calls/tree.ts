import { hasCode } from '#base';
import { deleteOrRefuse, renameOrFail, renameOrRefuse } from '../../hadoop-answers.ts';
import { modeOf, type Handlers } from './call.ts';

/** Calls that make, move, join, cut and remove files. */
export const TREE_CALLS = {
  async mkdirs({ path, permission, parents }, { dfs }) {
    await dfs.mkdir(path, { recursive: parents, mode: modeOf(permission) }).catch(async (error: unknown) => {
      if (!hasCode(error, 'ALREADY_EXISTS') || !(await dfs.stat(path))?.isDirectory) throw error;
    });
    return { result: true };
  },

  rename: async ({ source, target }, { dfs }) => ({ result: await renameOrRefuse(dfs, source, target) }),
  rename2: ({ source, target, overwrite }, { dfs }) => renameOrFail(dfs, source, target, overwrite),
  delete: async ({ path, recursive }, { dfs }) => ({ result: await deleteOrRefuse(dfs, path, recursive) }),
  concat: ({ target, sources }, { dfs }) => dfs.concat(target, sources),

  /** The answer says that the file is ready, where HDFS would mostly have the client poll for that. */
  async truncate({ path, length }, { dfs }) {
    await dfs.truncate(path, length);
    return { result: true };
  },
} satisfies Partial<Handlers>;
