// What the gateway and the browser agree on. Nothing here may use the DOM, or Node.
export * from './contract/addresses.ts';
export type * from './contract/api.ts';
export type * from './contract/cluster.ts';
export * from './contract/examples.ts';
export type * from './contract/files.ts';
export type * from './contract/jobs.ts';
export * from './contract/words.ts';
