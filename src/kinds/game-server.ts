import { integer, map, object, readOnlyList, text, type ValueOf } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const port = object({
  name: text,
  container: text,
  containerPort: integer,
  hostPort: integer,
  portPolicy: text,
  protocol: text,
});
export type GameServerPort = ValueOf<typeof port>;

export const GameServer = defineKind({
  apiVersion: 'agones.dev/v1',
  kind: 'GameServer',
  plural: 'gameservers',
  optional: true,
  fields: { spec: object({ container: text, ports: readOnlyList(port) }), status: object({ state: text }) },
});
export type GameServer = ObjectOf<typeof GameServer>;

/** A Fleet makes its GameServers through one of these. */
export const GameServerSet = defineKind({
  apiVersion: 'agones.dev/v1',
  kind: 'GameServerSet',
  plural: 'gameserversets',
  optional: true,
  fields: {
    spec: object({ template: object({ metadata: object({ labels: map(text), annotations: map(text) }) }) }),
  },
});
