import { RECORD } from '../../../core/keys.ts';
import { annotation, refOf } from '../../../core/metadata.ts';
import type { Index, View } from '../../../core/view.ts';
import { Ingress } from '../../../kinds/index.ts';
import { ownRequest } from '../request/request.ts';
import { annotationObstacle } from './annotation.ts';
import { annotationDialect } from './dialect.ts';
import type { Obstacle, Vendor } from './output.ts';

const PREFIX = 'nginx.ingress.kubernetes.io';
const OUTPUT = `${PREFIX}/whitelist-source-range`;

/** ingress-nginx, and Traefik's provider for its annotations from 3.7 on. */
const dialect = annotationDialect({
  name: 'ingress-nginx',
  controller: /^k8s\.io\/ingress-nginx$/,
  wellKnownClass: 'nginx',
  output: OUTPUT,
  overruledBy: /^nginx\.ingress\.kubernetes\.io\/allowlist-source-range$/,
  bypasses: (ingress, { view }) => [
    annotationObstacle(
      ingress,
      `${PREFIX}/satisfy`,
      'lets a login bypass the list',
      (value) => value.toLowerCase() === 'any',
    ),
    annotationObstacle(ingress, `${PREFIX}/ssl-passthrough`, 'switches the list off', isOn),
    unguardedCanary(ingress, view),
  ],
});

export const ingressNginx: Vendor = { dialects: [dialect] };

/** Go's `ParseBool`. */
function isOn(value: string | undefined): boolean {
  return /^(1|t|true)$/i.test(value?.trim() ?? '');
}

function isCanary(ingress: Ingress): boolean {
  return isOn(annotation(ingress, `${PREFIX}/canary`));
}

function locationsOf(ingress: Ingress): string[] {
  return (ingress.spec?.rules ?? []).flatMap(({ host, http }) =>
    (http?.paths ?? []).map(({ path }) => `${refOf(ingress).namespace} ${host ?? ''} ${path ?? '/'}`),
  );
}

const MAIN_BY_LOCATION: Index<Ingress> = {
  name: 'location',
  keysOf: (ingress) => (isCanary(ingress) ? [] : locationsOf(ingress)),
};

/** Its request, else the list that its user wrote. With neither, it has what its Namespace gives to all. */
function requestedList(ingress: Ingress): string | undefined {
  const written = annotation(ingress, `${PREFIX}/allowlist-source-range`) ?? annotation(ingress, OUTPUT);
  return ownRequest(ingress)?.text ?? (annotation(ingress, RECORD.managedKeys) === undefined ? written : undefined);
}

/** A canary's own list is ignored for that of the main Ingress, which must therefore ask for the same. */
function unguardedCanary(ingress: Ingress, view: View): Obstacle | undefined {
  if (!isCanary(ingress)) return undefined;
  const isGuarded = (location: string): boolean => {
    const mains = view.list(Ingress, MAIN_BY_LOCATION, location);
    return mains.length > 0 && mains.every((main) => requestedList(main) === requestedList(ingress));
  };
  const locations = locationsOf(ingress);
  if (locations.length > 0 && locations.every(isGuarded)) return undefined;
  return {
    message: `${PREFIX}/canary: a canary has its main Ingress's list; first create that one, with the same request`,
  };
}
