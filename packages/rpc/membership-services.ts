import { defineService } from './contracts.ts';
import type * as proto from './generated/index.ts';

export const JoiningService = defineService<proto.JoiningDefinition, proto.JoiningHandlers>('Joining', {
  audience: 'newcomers',
  servedBy: 'NameNode',
});

export const MembershipService = defineService<proto.MembershipDefinition, proto.MembershipHandlers>('Membership', {
  servedBy: 'NameNode',
});
