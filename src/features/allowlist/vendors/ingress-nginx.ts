// ingress-nginx, and Traefik's provider for its annotations from 3.7 on.
import type { Context } from '../../../core/context.ts';
import { unique } from '../../../core/maps.ts';
import { annotation, commaList, controllerOf, describe, refOf } from '../../../core/metadata.ts';
import { warning } from '../../../core/problem.ts';
import type { Index } from '../../../core/view.ts';
import { orOne, type PathMatch } from '../../../exposure/exposure.ts';
import { INGRESS_NGINX } from '../../../exposure/ingress-class.ts';
import { Ingress } from '../../../kinds/index.ts';
import { AddressList } from '../addresses/address-list.ts';
import type { StoredAddresses } from '../addresses/stored-list.ts';
import { resolveWithinLimit } from '../request/limit.ts';
import { ownRequest } from '../request/request.ts';
import { annotationObstacle, isOn } from '../vendor/annotation.ts';
import { annotationDialect } from '../vendor/dialect.ts';
import { admittedAt, anyOf, wholeFamilies } from '../vendor/list-in-force.ts';
import { bypassReason, type AllowlistContext, type Dialect, type Enforcement, type Vendor } from '../vendor/output.ts';

const PREFIX = 'nginx.ingress.kubernetes.io';
const CANARY = `${PREFIX}/canary`;
const CUSTOM_ERRORS = `${PREFIX}/custom-http-errors`;
const DEFAULT_BACKEND = `${PREFIX}/default-backend`;
const SATISFY = `${PREFIX}/satisfy`;
const SNIPPETS = [`${PREFIX}/configuration-snippet`, `${PREFIX}/server-snippet`];
const SSL_PASSTHROUGH = `${PREFIX}/ssl-passthrough`;

const LOGIN_BYPASSES = 'lets a login bypass the list';
const BACKEND_ANSWERS = 'lets the default backend answer refused clients';
const SATISFY_ANY = /^[^#\n]*\bsatisfy\s+any\b/m;

const plain = annotationDialect({
  name: 'ingress-nginx',
  controller: INGRESS_NGINX,
  wellKnownClass: 'nginx',
  output: `${PREFIX}/whitelist-source-range`,
  overruledBy: /^nginx\.ingress\.kubernetes\.io\/allowlist-source-range$/,
  bypasses: (ingress) => [
    annotationObstacle(ingress, SATISFY, LOGIN_BYPASSES, (value) => value.toLowerCase() === 'any'),
    annotationObstacle(ingress, SSL_PASSTHROUGH, 'switches the list off', isOn),
    ...SNIPPETS.map((key) => annotationObstacle(ingress, key, LOGIN_BYPASSES, (text) => SATISFY_ANY.test(text))),
    // Traefik sends a refused client there. ingress-nginx does so too, and passes on the status that the backend gives.
    annotation(ingress, DEFAULT_BACKEND) === undefined
      ? undefined
      : annotationObstacle(ingress, CUSTOM_ERRORS, BACKEND_ANSWERS, (codes) => commaList(codes).includes('403')),
  ],
});

const dialect: Dialect = {
  ...plain,
  enforcementOf(ingress, context) {
    const enforcement = plain.enforcementOf(ingress, context);
    if (!isCanary(ingress)) return enforcement;
    const { obstacles, warnings = [] } = canaryProblems(ingress, context);
    return {
      ...enforcement,
      obstacles: [...enforcement.obstacles, ...obstacles],
      warnings: [...(enforcement.warnings ?? []), ...warnings],
    };
  },
  // Traefik's provider serves the same classes, and there the longest rule wins.
  routingOf: () => ({
    mayLoseTo: (rule, other) => rule.pathType === 'Exact' && traefiksRule(rule).length <= traefiksRule(other).length,
  }),
  // The controller ignores a canary's own list, and applies that of the main Ingress for the same host and path.
  accessOf(ingress, context) {
    const own = plain.accessOf(ingress, context);
    if (!isCanary(ingress)) return own;
    const admits = anyOf(mainsOf(ingress, context).map((main) => admittedAt(plain.accessOf(main, context))));
    return orOne(own).map(({ output }) => ({ output, admits }));
  },
};

function traefiksRule({ path, pathType }: PathMatch): string {
  if (pathType === 'Exact') return `Path("${path}")`;
  return path === '/' ? 'PathPrefix("/")' : `(Path("${path}") || PathPrefix("${path}/"))`;
}

function isCanary(ingress: Ingress): boolean {
  return isOn(annotation(ingress, CANARY));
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

/** Returns none unless each of the canary's paths has one. */
function mainsOf(canary: Ingress, { view }: Context): Ingress[] {
  const byLocation = unique(locationsOf(canary)).map((location) => view.list(Ingress, MAIN_BY_LOCATION, location));
  return byLocation.some((found) => found.length === 0) ? [] : unique(byLocation.flat());
}

/** There are none if the main Ingresses keep out everyone whom the canary asks to keep out. */
function canaryProblems(canary: Ingress, context: AllowlistContext): Omit<Enforcement<Ingress>, 'outputs'> {
  const cause = `${CANARY}: a canary has its main Ingress's list`;
  const mains = mainsOf(canary, context);
  if (mains.length === 0)
    return { obstacles: [{ message: `${cause}; first create that one, with the same addresses`, lacksParent: true }] };
  // A canary that asks for nothing itself goes by its main Ingresses, which have the same Namespace.
  const request = ownRequest(canary);
  const wanted = request && resolveWithinLimit(request, refOf(canary).namespace, context).list;
  const wider = mains.filter((main) => {
    const admitted = requestedList(main, context);
    return wanted && !(admitted instanceof AddressList && wanted.covers(admitted));
  });
  const [first] = wider;
  if (!first) return { obstacles: [] };
  if (!wider.every((main) => isCopyOf(main, canary, context)))
    return { obstacles: [{ message: `${cause}; ${describe(first)} admits more, so restrict that one first` }] };
  const message = `${cause}; ${describe(first)} admits more than the request that was copied here, so edit the list there`;
  return { obstacles: [], warnings: [warning('NotEnforced', message)] };
}

/**
 * Whether a controller made the canary. It copies the main Ingress's request once, and nobody means that copy to hold later.
 * Where Flagger sets no owner, only the name tells, which is too little to let a canary be public.
 */
function isCopyOf(main: Ingress, canary: Ingress, context: AllowlistContext): boolean {
  if (controllerOf(canary)) return true;
  const admitted = requestedList(main, context);
  const isClosed = admitted !== undefined && wholeFamilies(admitted).length === 0;
  return isClosed && refOf(canary).name === `${refOf(main).name}-canary`;
}

/** What a main Ingress admits once Usher has planned it. */
function requestedList(main: Ingress, context: AllowlistContext): StoredAddresses | undefined {
  if (bypassReason(plain.enforcementOf(main, context))) return undefined;
  const { resolution, handWritten } = context.governing(main);
  return handWritten() ?? resolution()?.list;
}

export const ingressNginx: Vendor = {
  clientAddressSetting: "use-forwarded-headers and proxy-real-ip-cidr in the controller's ConfigMap",
  dialects: [dialect],
};
