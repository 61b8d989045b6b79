export type * from './file-system.ts';
export * from './file-systems.ts';
export * from './glob.ts';
export * from './local-file-system.ts';
export { localFault } from './local-faults.ts';
export * from './path-order.ts';
export * from './file-checksum.ts';
export * from './webhdfs/protocol.ts';
export * from './xattr-values.ts';
