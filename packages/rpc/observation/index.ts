export * from './gather.ts';
export * from './metrics.ts';
export { diskState, interpretersOn, obstacleTo } from './probes.ts';
