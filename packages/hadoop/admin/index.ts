export * from './lifetimes.ts';
export * from './table.ts';
