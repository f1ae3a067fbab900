import { boolean, integer, list, object, readOnlyList, required, text, type ValueOf } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

const port = object({ name: text, containerPort: required(integer), hostPort: integer, protocol: text });
export type ContainerPort = ValueOf<typeof port>;

const container = object({
  name: text,
  ports: list(port),
  restartPolicy: text,
});
export type Container = ValueOf<typeof container>;

export const Pod = defineKind({
  apiVersion: 'v1',
  kind: 'Pod',
  plural: 'pods',
  fields: {
    spec: object({
      containers: readOnlyList(container),
      initContainers: readOnlyList(container),
      hostNetwork: boolean,
    }),
    status: object({ phase: text }),
  },
});
export type Pod = ObjectOf<typeof Pod>;
