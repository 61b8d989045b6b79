import { getCookie } from 'hono/cookie';
import { JobClient } from '#client';
import { EXAMPLES, type Commands, type ExampleName, type Queries } from '#web';
import type { GatewayContext } from '../context.ts';
import { forgetCredential, rememberCredential, type HttpContext } from '../http/callers.ts';
import { lookoutsOf, type Lookouts } from './clients.ts';
import { describeCluster, throughputOf } from './cluster.ts';
import { runExample } from './examples.ts';
import { blocksOf, entryAt, listingOf } from './files.ts';
import { describeJob, listJobs, logOf } from './jobs.ts';
import { settingsOf } from './job-settings.ts';
import type { Params } from './params.ts';
import { trashOf } from './trash.ts';

export interface Call {
  http: HttpContext;
  gateway: GatewayContext;
}

type Handlers<Contract extends Record<keyof Contract, { params: unknown; reply: unknown }>> = {
  [Name in keyof Contract]: (call: Call, params: Params<Contract[Name]['params']>) => Promise<Contract[Name]['reply']>;
};

const look = async ({ http }: Call): Promise<Lookouts> => lookoutsOf(await http.var.session());

export const QUERIES: Handlers<Queries> = {
  async visitor({ http }) {
    const { principal, dfs } = await http.var.session();
    const hasToken = Object.values(getCookie(http)).some((value) => value === principal.credential);
    return { user: principal.user, home: dfs.workingDirectory, hasToken };
  },
  cluster: async (call) => describeCluster(await look(call), call.gateway),
  throughput: async (call) => throughputOf(await look(call)),
  entry: async (call, params) => entryAt(await look(call), params.text('path')),
  listing: async (call, params) => listingOf(await look(call), params.text('path'), params.text('after')),
  async preview(call, params) {
    const { dfs } = await look(call);
    const { previewOf } = await import('./preview/preview.ts');
    return previewOf(dfs, params.text('path'), params.choice('end', ['head', 'tail']));
  },
  blocks: async (call, params) => blocksOf(await look(call), params.text('path')),
  trash: async (call) => trashOf((await look(call)).dfs),
  jobs: async (call) => listJobs((await look(call)).jobs),
  job: async (call, params) => describeJob((await look(call)).jobs, params.text('id')),
  log: async (call, params) => logOf((await look(call)).jobs, params.text('attemptId')),
  settings: async (call, params) => settingsOf((await look(call)).jobs, params.text('id')),
};

export const COMMANDS: Handlers<Commands> = {
  async 'sign-in'({ http }, params) {
    rememberCredential(http, params.text('token').trim());
    return null;
  },
  async 'sign-out'({ http }) {
    forgetCredential(http);
    return null;
  },
  async 'move-to-trash'({ http }, params) {
    const { dfs } = await http.var.session();
    return (await dfs.moveToTrash(params.text('path'))) ?? null;
  },
  async 'empty-trash'({ http }) {
    const { dfs } = await http.var.session();
    await dfs.expunge({ immediately: true });
    return null;
  },
  async 'run-example'(call, params) {
    const { connection } = await call.http.var.session();
    const example = params.choice('example', Object.keys(EXAMPLES) as ExampleName[]);
    return runExample(new JobClient(connection, 0), example, params.text('input'));
  },
  async kill(call, params) {
    await (await look(call)).jobs.kill(params.text('id'));
    return null;
  },
};
