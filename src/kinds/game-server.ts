import { defineKind, type ObjectOf } from '../core/kind.ts';

export const GameServer = defineKind({
  apiVersion: 'agones.dev/v1',
  kind: 'GameServer',
  plural: 'gameservers',
  optional: true,
  fields: {},
});
export type GameServer = ObjectOf<typeof GameServer>;
