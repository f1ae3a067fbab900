// Istio's own kinds.
import {
  addresses,
  anything,
  boolean,
  integer,
  list,
  map,
  object,
  readOnlyList,
  text,
  wholeIfGenerated,
  wholeObject,
  type ValueOf,
} from '../core/fields.ts';
import { defineKind, type ObjectOf } from '../core/kind.ts';

/** Every Istio release serves v1beta1, while v1 needs 1.22. */
const NETWORKING = { apiVersion: 'networking.istio.io/v1beta1', otherVersions: ['v1', 'v1alpha3'], optional: true };

const server = object({
  port: object({ number: integer, protocol: text }),
  bind: text,
  hosts: list(text),
  tls: object({ mode: text, httpsRedirect: boolean }),
});
export type IstioServer = ValueOf<typeof server>;

export const IstioGateway = defineKind({
  ...NETWORKING,
  kind: 'Gateway',
  plural: 'gateways',
  resourceName: 'gateways.networking.istio.io',
  fields: { spec: object({ selector: map(text), servers: readOnlyList(server) }) },
});
export type IstioGateway = ObjectOf<typeof IstioGateway>;

const stringMatch = object({ exact: text, prefix: text, regex: text });

const httpRoute = object({
  match: list(object({ uri: stringMatch, ignoreUriCase: boolean, authority: stringMatch, gateways: list(text) })),
  route: list(object({ destination: object({ host: text }) })),
  redirect: anything,
  delegate: anything,
});

export const VirtualService = defineKind({
  ...NETWORKING,
  kind: 'VirtualService',
  plural: 'virtualservices',
  fields: {
    spec: wholeIfGenerated({
      hosts: list(text),
      gateways: list(text),
      exportTo: list(text),
      http: list(httpRoute),
      tcp: list(anything),
      tls: list(anything),
    }),
  },
});
export type VirtualService = ObjectOf<typeof VirtualService>;

const targetRef = object({ group: text, kind: text, name: text });
const source = wholeObject({ ipBlocks: addresses, remoteIpBlocks: addresses, notRemoteIpBlocks: addresses });
const operation = wholeObject({
  hosts: list(text),
  notHosts: list(text),
  ports: list(text),
  notPorts: list(text),
  paths: list(text),
  notPaths: list(text),
});

// Each rule is kept whole, so the list can be written back.
const rules = readOnlyList(
  wholeObject({ from: readOnlyList(wholeObject({ source })), to: list(wholeObject({ operation })) }),
);

export const AuthorizationPolicy = defineKind({
  apiVersion: 'security.istio.io/v1',
  kind: 'AuthorizationPolicy',
  plural: 'authorizationpolicies',
  optional: true,
  fields: {
    spec: wholeIfGenerated({
      selector: object({ matchLabels: map(text) }),
      targetRef,
      targetRefs: list(targetRef),
      action: text,
      rules,
    }),
  },
  filledFields: ['spec.rules'],
});
export type AuthorizationPolicy = ObjectOf<typeof AuthorizationPolicy>;
