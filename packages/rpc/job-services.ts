import { defineService } from './contracts.ts';
import type * as proto from './generated/index.ts';

export const JobTrackerService = defineService<proto.JobTrackerDefinition, proto.JobTrackerHandlers>('JobTracker');
export const TaskTrackerService = defineService<proto.TaskTrackerDefinition, proto.TaskTrackerHandlers>('TaskTracker', {
  audience: 'hosts',
});
