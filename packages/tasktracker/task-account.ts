/** The OS account under which one user's tasks run. */
export interface TaskAccount {
  readonly uid: number;
  /** The words before a command that run it as this account. */
  readonly launcher: readonly string[];
  /** They replace the tracker's in a task's environment. */
  readonly variables: Readonly<Record<string, string>>;
  /** Gives it a directory of mode 0700 that the tracker has filled. The tracker must not write there again. */
  handOver(directory: string): Promise<void>;
}

export interface TaskAccounts {
  /** Whether tasks are kept from the daemons' files, and from those of other users. */
  readonly isolates: boolean;
  /** The account that the first job will get, if that can be known. */
  readonly expected: TaskAccount | undefined;
  /** The account of the job's user. If it was another user's, `forget` is to remove what is kept for that one. */
  acquire(job: { id: string; user: string }, forget: (user: string) => Promise<void>): Promise<TaskAccount>;
  /** Once the job has neither processes nor files here. */
  release(jobId: string): void;
  close(): void;
}

export const OWN_ACCOUNT: TaskAccount = {
  uid: process.getuid!(),
  launcher: [],
  variables: {},
  handOver: () => Promise.resolve(),
};

/** Every task runs as the tracker does. */
export const NO_ISOLATION: TaskAccounts = {
  isolates: false,
  expected: OWN_ACCOUNT,
  acquire: () => Promise.resolve(OWN_ACCOUNT),
  release: () => undefined,
  close: () => undefined,
};
