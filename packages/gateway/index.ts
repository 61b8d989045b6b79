export { startGateway } from './daemon.ts';
export type { GatewayContext } from './context.ts';
