export * from './java-tool.ts';
export * from './launch.ts';
