import { Dfs, fileSystems } from '#client';
import { connect } from '#cluster';
import { Copier, type Recorder } from './copier.ts';
import type { CopyRules } from './options.ts';

/** One task's work, stored as JSON. */
export interface Share {
  rules: CopyRules;
  /** It may hold a token, so it is not in the job's own environment, which is remembered and shown. */
  environment: Record<string, string>;
  files: [sourceUri: string, length: number, targetUri: string][];
}

/** Runs in a task, with its attempt's access to the cluster. */
export async function copyShare(sharePath: string, recorder: Recorder): Promise<void> {
  const connection = await connect();
  try {
    const dfs = new Dfs(connection);
    const systems = fileSystems(dfs);
    const { rules, environment, files } = JSON.parse((await dfs.readFile(sharePath)).toString()) as Share;
    Object.assign(process.env, environment);
    const copies = files.map(([from, length, to]) => ({
      source: systems.locate(from),
      length,
      target: systems.locate(to),
    }));
    await new Copier(rules, recorder).copyAll(copies);
  } finally {
    connection.channels.close();
  }
}
