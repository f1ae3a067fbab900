// The only ways in which today's Usher may differ from what a release stored or offered. Each corrects a wrong result.

const INHERITED_REQUEST = {
  why: "A generated route says that its request is its Namespace's, or a tenant's provider could redefine it.",
  applies: ({ kind, metadata }) => kind === 'Ingress' && metadata.namespace === 'private' && metadata.name === 'routed',
  undo({ metadata: { annotations } }) {
    delete annotations['kube-usher.io/inherited'];
    const keys = annotations['kube-usher.io/generated-keys'];
    annotations['kube-usher.io/generated-keys'] = keys.replace(',kube-usher.io/inherited', '');
  },
};

const APP_CORRECTIONS = [
  {
    why: 'An app with a list has no node port, which would go around that list.',
    applies: ({ kind, metadata }) => kind === 'Service' && metadata.name === 'shop-web',
    undo({ spec }) {
      delete spec.type;
      delete spec.externalTrafficPolicy;
      for (const port of spec.ports) delete port.nodePort;
    },
  },
  {
    why: 'The status of an app in the mesh no longer says that its allowedClients are not enforced.',
    applies: ({ kind, metadata }) => kind === 'AppEnvConfigTemplateV2' && metadata.namespace === 'mesh',
    undo({ status: { conditions } }) {
      for (const each of conditions) each.message = each.message.replace(/\. allowedClients is stored but .*/, '');
    },
  },
];

/** What today's Usher must store besides: the NetworkPolicy that enforces an app's allowedClients in the mesh. */
export const ADDED = [
  {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: { namespace: 'mesh', name: 'shop-service--orders' },
  },
];

/** The problems that a release reported, and that those corrections end. */
export const SOLVED_PROBLEMS =
  /^(NodePortBypass AppEnvConfigTemplateV2\/\w+\/shop|NotEnforced AppEnvConfigTemplateV2\/mesh\/shop|NotProtected Ingress\/lists\/chain)$/;

/** `applies` picks stored objects. `undo` takes the correction out of one, and all that is left must be unchanged. */
const CORRECTIONS = {
  '0.1.0': [
    INHERITED_REQUEST,
    ...APP_CORRECTIONS,
    {
      why: 'A VirtualService in the mesh must match its own port, or it takes the traffic of every port of the Service.',
      applies: ({ kind, spec }) => kind === 'VirtualService' && (spec.gateways ?? ['mesh']).includes('mesh'),
      undo({ spec }) {
        for (const rule of spec.http) {
          for (const match of rule.match ?? []) delete match.port;
          if (rule.match?.every((match) => Object.keys(match).length === 0)) delete rule.match;
        }
      },
    },
    {
      why: 'A game that is ready also gets its whole URL, where Usher can tell it.',
      applies: ({ kind, metadata }) => kind === 'Pod' && metadata.annotations?.['kube-usher.io/route'] === 'ingress',
      undo: ({ metadata }) => delete metadata.annotations['kube-usher.io/public-url'],
    },
  ],
  '0.2.0': [INHERITED_REQUEST, ...APP_CORRECTIONS],
};

/** It names a Middleware that does not exist, so Traefik drops it, and it has the hosts of all the public routes. */
const DROPPED_ROUTE = {
  'HTTPRoute lists/wiki': {
    state: 'partial',
    entries: 0,
    addresses: [],
    notes: Array(3).fill(/^NotProtected: .* there is no Middleware/),
  },
};

/** The rows of a release's audit whose state was wrong, by kind and name, with the note that must now say why. */
export const CORRECTED_STATES = {
  '0.1.0': DROPPED_ROUTE,
  '0.2.0': {
    ...DROPPED_ROUTE,
    // Traefik drops it too, but no route that admits more can answer in its place.
    'Ingress lists/chain': { state: 'protected', notes: [] },
    // No route refers to these.
    'Middleware in-place/web': { state: 'unused', notes: [/^it applies to nothing/] },
    'MiddlewareTCP in-place/web': { state: 'unused', notes: [/^it applies to nothing/] },
    // It shows the providers of the user's own policy object.
    'HTTPRoute in-place/login': { providers: ['office'], notes: [/^behind SecurityPolicy/] },
  },
};

/** The settings whose default is a list that may grow, as flags and as chart values. */
export const GROWING_DEFAULTS = ['--features', 'features', '--deny-all-range', 'denyAllRange'];

export function mayBeCorrected(release, object) {
  return correctionsOf(release, object).length > 0;
}

export function withoutCorrections(release, object) {
  const copy = structuredClone(object);
  for (const { undo } of correctionsOf(release, object)) undo(copy);
  return copy;
}

function correctionsOf(release, object) {
  return (CORRECTIONS[release] ?? []).filter(({ applies }) => applies(object));
}
