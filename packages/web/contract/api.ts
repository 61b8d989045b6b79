import type { Cluster, Throughput } from './cluster.ts';
import type { ExampleName } from './examples.ts';
import type { Block, Entry, Listing, Preview, PreviewEnd, Trash } from './files.ts';
import type { Job, JobDetail, JobSettings } from './jobs.ts';

type Nothing = Record<string, never>;

export interface Visitor {
  user: string;
  home: string;
  /** Otherwise the gateway knows the visitor by their account on its machine, and there is no signing out. */
  hasToken: boolean;
}

/** `GET /api/NAME`, with the parameters in the query. */
export interface Queries {
  visitor: { params: Nothing; reply: Visitor };
  cluster: { params: Nothing; reply: Cluster };
  throughput: { params: Nothing; reply: Throughput };
  entry: { params: { path: string }; reply: Entry | null };
  listing: { params: { path: string; after: string }; reply: Listing };
  preview: { params: { path: string; end: PreviewEnd }; reply: Preview };
  blocks: { params: { path: string }; reply: Block[] };
  trash: { params: Nothing; reply: Trash };
  jobs: { params: Nothing; reply: Job[] };
  job: { params: { id: string }; reply: JobDetail };
  log: { params: { attemptId: string }; reply: string };
  settings: { params: { id: string }; reply: JobSettings };
}

/** `POST /api/NAME`, with the parameters as a form. Whatever WebHDFS does well enough is left to it. */
export interface Commands {
  /** The token is judged by the next call, like any other, and forgotten if it is refused. */
  'sign-in': { params: { token: string }; reply: null };
  'sign-out': { params: Nothing; reply: null };
  /** Replies with the path in the trash, or `null` if nothing was moved because the trash is off. */
  'move-to-trash': { params: { path: string }; reply: string | null };
  'empty-trash': { params: Nothing; reply: null };
  /** Replies with the job's id. */
  'run-example': { params: { example: ExampleName; input: string }; reply: string };
  kill: { params: { id: string }; reply: null };
}

/** The body of every answer that is not a success. `code` is that of a `HowdahError`. */
export interface Fault {
  code: string;
  message: string;
}
