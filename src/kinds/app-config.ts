import { anything, integer, list, map, object, text, wholeObject, type ValueOf } from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';
import { condition } from './common.ts';

const service = object({
  name: text,
  deploymentApp: text,
  // The plan checks the ports, so that one bad entry does not keep the others from being made.
  deploymentPort: anything,
  servicePort: anything,
  deploymentPortProtocol: text,
  ingress: object({ host: text, path: text }),
  allowedClients: list(object({ name: text })),
});
export type AppService = ValueOf<typeof service>;

export const AppConfig = defineKind({
  apiVersion: 'appconfigmgr.cft.dev/v1alpha1',
  kind: 'AppEnvConfigTemplateV2',
  plural: 'appenvconfigtemplatev2s',
  optional: true,
  fields: {
    spec: object({
      services: list(service),
      ingress: object({ tls: object({ certSecrets: list(text) }) }),
      auth: map(anything),
      allowedEgress: list(anything),
    }),
    status: wholeObject({ observedGeneration: integer, conditions: list(condition) }),
  },
});
export type AppConfig = ObjectOf<typeof AppConfig>;
