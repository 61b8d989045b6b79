export { startNameNode } from './daemon/start.ts';
export * from './secondary/backup.ts';
export * from './secondary/restore.ts';
export { startSecondaryNameNode } from './secondary/start.ts';
