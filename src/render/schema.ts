// There is no API server to validate a manifest, so this checks the fields that Usher reads. All others pass unchecked.
import { integer, isRecord, list, map, object, required, text, type Mistake, type ValueOf } from '../core/fields.ts';
import { Scheme, type TypeMeta } from '../core/kind.ts';
import type { KubeObject } from '../core/objects.ts';
import { quote } from '../core/problem.ts';
import { ALL_KINDS } from '../features/all-kinds.ts';
import { GRPCRoute, HTTPRoute, Ingress } from '../kinds/index.ts';
import { mistakeInTemplates } from './pod-templates.ts';

/** An object as it was written. One of a kind that Usher does not know may lack even its metadata. */
export type Manifest = KubeObject;

export function withMetadata(manifest: Manifest): KubeObject {
  return { ...manifest, metadata: { ...manifest.metadata } };
}

const manifest = object({
  apiVersion: required(text),
  kind: required(text),
  metadata: object({
    name: text,
    generateName: text,
    namespace: text,
    creationTimestamp: text,
    labels: map(text),
    annotations: map(text),
    ownerReferences: list(object({ apiVersion: required(text), kind: required(text), name: required(text) })),
  }),
});

/** Usher does not read a route's backends, but the API server would refuse a port in quotes. */
const backendPorts = object({
  spec: object({ rules: list(object({ backendRefs: list(object({ port: integer })) })) }),
});

const SCHEME = new Scheme(ALL_KINDS);

/** Returns the first mistake in a document, or undefined if it has none. */
export function mistakeIn(value: unknown): Mistake | undefined {
  if (!isRecord(value)) return { path: [], message: 'expected a Kubernetes object, with apiVersion and kind' };
  const mistake = manifest.check(value);
  if (mistake) return mistake;
  const { apiVersion, kind, metadata } = value as ValueOf<typeof manifest>;
  const misnamed = misnamedType({ apiVersion, kind });
  const described = SCHEME.kindOf({ apiVersion, kind });
  if (misnamed || !described) return misnamed ?? mistakeInTemplates({ ...value, apiVersion, kind });
  if (!metadata?.name && !metadata?.generateName) return { path: ['metadata', 'name'], message: 'is missing' };
  const backends = HTTPRoute.is(described) || GRPCRoute.is(described) ? backendPorts.check(value) : undefined;
  return described.fields.check(value) ?? backends ?? mistakeInTemplates({ ...value, apiVersion, kind });
}

/** A kind that Usher does not know passes unchanged. A near miss must not, or it would seem to need no list. */
function misnamedType({ apiVersion, kind }: TypeMeta): Mistake | undefined {
  const letters = kind
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^a-z0-9]/g, '');
  const meant = [...SCHEME.kinds.map((each) => each.kind), 'List'].find((each) => each.toLowerCase() === letters);
  if (meant !== undefined && meant !== kind)
    return { path: ['kind'], message: `${quote(kind)} is not a kind; write ${meant}` };
  const isOldIngress =
    kind === Ingress.kind &&
    apiVersion !== Ingress.apiVersion &&
    /^(v1|extensions|networking\.k8s\.io)\b/.test(apiVersion);
  if (!isOldIngress) return undefined;
  return { path: ['apiVersion'], message: `${quote(apiVersion)} has no Ingress; write ${Ingress.apiVersion}` };
}
