import { existsSync } from 'node:fs';
import { applyAll, packagePath, readManifests, waitFor } from './sandbox/index.js';
import { STAND_INS } from './stand-ins.js';

const UPSTREAM_FILES = {
  traefik: ['traefik'],
  'gateway-api': ['gateway-api'],
  istio: ['istio-virtualservice', 'istio-gateway', 'istio-authorizationpolicy'],
  'envoy-gateway': ['envoy-gateway-securitypolicy'],
  contour: ['contour-httpproxy'],
  openshift: ['openshift-route'],
  kong: ['kong-kongplugin'],
  f5: ['f5-policy'],
  calico: ['calico-globalnetworkset'],
  agones: ['agones-gameserver'],
  emissary: ['emissary-mapping'],
  'cert-manager': ['cert-manager-certificate', 'cert-manager-issuer'],
};

const upstreamPaths = (name) => UPSTREAM_FILES[name].map((file) => packagePath(`../shared/data/crds/${file}.yaml`));

/** Whether that project's own CRDs are used. The stand-ins accept any content, so they prove nothing about schemas. */
export function hasRealCrds(name) {
  return process.env.USHER_TEST_STAND_INS !== '1' && upstreamPaths(name).every((path) => existsSync(path));
}

export function installCrds(api, names) {
  return applyAll(api, names.flatMap(crdsOf));
}

/** Deletes the CRDs, and so their objects, and waits until they are gone. */
export async function removeCrds(api, names) {
  for (const crd of names.flatMap(crdsOf)) {
    await api.delete(crd);
    await waitFor(`${crd.metadata.name} to go`, async () => !(await api.get(crd)));
  }
}

export function crdsOf(name) {
  if (name === 'usher') return readManifests(packagePath('webhook-config/crd.yaml'));
  if (!STAND_INS[name]) throw new Error(`no CRDs are called ${name}; there are usher, ${Object.keys(STAND_INS)}`);
  if (!hasRealCrds(name)) return STAND_INS[name];
  return upstreamPaths(name).flatMap(readManifests).map(installable);
}

function installable(crd) {
  const { kind } = crd.spec.names;
  // Its rules do not compile before Kubernetes 1.31. Only Traefik wants the kind, and only to watch it.
  if (kind === 'TLSRoute') return STAND_INS['gateway-api'].find(({ spec }) => spec.names.kind === kind);
  return kind === 'Mapping' ? withoutConversion(crd) : crd;
}

/** Emissary converts between versions with a webhook, which is not running here. */
function withoutConversion(crd) {
  const versions = crd.spec.versions.filter(({ name }) => name === 'v3alpha1');
  return { ...crd, spec: { ...crd.spec, conversion: undefined, versions: [{ ...versions[0], storage: true }] } };
}
