import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import { beforeEach, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { chart, renderManifests, renderTables } from '../../../scripts/manifests.js';
import { configWith } from '../../support/config.js';
import { NETWORK_SETS } from '../../support/vendors.js';
import { entriesOf, featureSets, helm, monitored, ofKind, podOf, render, skipWithoutHelm } from './chart.js';

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');
const argsFor = (values) => podOf(render(values)).containers[0].args;

beforeEach(skipWithoutHelm);

test.each(['install.yaml', 'crd.yaml'])('%s is what the chart renders (npm run manifests)', (name) => {
  expect(read(`webhook-config/${name}`)).toBe(renderManifests(helm)[name]);
});

test("the chart's tables are what the features declare (npm run manifests)", async () => {
  for (const [path, text] of Object.entries(await renderTables()))
    expect(read(`webhook-config/${path}`), path).toBe(text);
});

test('install.yaml holds nothing whose deletion would destroy apps or revoke addresses', () => {
  expect(read('webhook-config/install.yaml')).not.toMatch(/^kind: ConfigMap$|group: appconfigmgr/m);
});

test('helm lint passes', () => {
  expect(execFileSync(helm, ['lint', '--strict', chart], { encoding: 'utf8' })).toContain('0 chart(s) failed');
});

test('the chart has the version of the package', () => {
  const { version } = JSON.parse(read('package.json'));
  expect(parse(read('webhook-config/chart/Chart.yaml'))).toMatchObject({ version, appVersion: version });
});

test('values.yaml explains every value, in a comment beside it or above its paragraph', () => {
  const paragraphs = read('webhook-config/chart/values.yaml').split('\n\n');
  const unexplained = paragraphs
    .filter((paragraph) => !paragraph.startsWith('#'))
    .flatMap((paragraph) => paragraph.split('\n'))
    .filter((line, i, lines) => /^ *\w+: [^#]+$/.test(line) && !lines[i - 1]?.trim().startsWith('#'));
  expect(unexplained).toEqual([]);
});

describe('features', () => {
  const READ = 'get list watch';
  const MANAGE = 'get list watch create patch delete';
  const routes = {
    // These tell which hosts the other namespaces serve.
    ...Object.fromEntries(
      [
        'gatewayclasses',
        'listenersets',
        'grpcroutes',
        'ingressroutes',
        'ingressroutetcps',
        'httpproxies',
        'routes',
      ].map((resource) => [resource, READ]),
    ),
    services: 'patch',
    ingresses: MANAGE,
    httproutes: MANAGE,
    virtualservices: MANAGE,
    ingressclasses: READ,
    gateways: READ,
  };
  const rights = {
    always: { namespaces: READ, services: READ, events: 'create patch' },
    webhook: { 'mutatingwebhookconfigurations:kube-usher': READ },
    allowlist: {
      'configmaps:dmz-controller:kube-usher-revoked': READ,
      addressfeeds: READ,
      'addressfeeds/status': 'patch',
      services: 'patch',
      ingresses: `${READ} patch`,
      httproutes: `${READ} patch`,
      ingressclasses: READ,
      ingressclassparams: READ,
      gateways: READ,
      gatewayclasses: READ,
      listenersets: READ,
      referencegrants: READ,
      securitypolicies: MANAGE,
      authorizationpolicies: MANAGE,
      'customresourcedefinitions:securitypolicies.gateway.envoyproxy.io': READ,
      middlewares: MANAGE,
      grpcroutes: `${READ} patch`,
      tcproutes: `${READ} patch`,
      ...Object.fromEntries(
        [
          'tlsroutes',
          'udproutes',
          'ingressrouteudps',
          'mappings',
          'virtualservers',
          'transportservers',
          'apisixroutes',
          'kongconsumers',
          'kongconsumergroups',
        ].map((resource) => [resource, READ]),
      ),
      virtualservices: `${READ} patch`,
      middlewaretcps: MANAGE,
      ...Object.fromEntries(
        [
          'ingressroutes',
          'ingressroutetcps',
          'httpproxies',
          'routes',
          'networkpolicies',
          'kongplugins',
          'policies',
        ].map((resource) => [resource, `${READ} patch`]),
      ),
    },
    routes,
    pods: {
      ...routes,
      services: 'patch create delete',
      pods: `${READ} patch`,
      gameservers: `${READ} patch`,
      gameserversets: 'get',
    },
    apps: {
      ...routes,
      services: 'patch create delete',
      appenvconfigtemplatev2s: READ,
      'appenvconfigtemplatev2s/status': 'patch',
      networkpolicies: MANAGE,
    },
    endpoints: {
      endpoints: MANAGE,
      endpointslices: MANAGE,
      'endpoints/restricted': 'create',
      'endpointslices/restricted': 'create',
    },
  };
  const entries = {
    allowlist: [
      'allowlist',
      'private',
      'allowlist-other',
      'private-other',
      'private-open',
      'needs-list',
      'private-needs-list',
      'conflicts',
      'providers',
      'advice',
    ],
    pods: ['pods', 'advice'],
    routes: ['advice'],
    apps: ['advice'],
    endpoints: [],
  };

  test.for(featureSets.map((features) => ({ features })))('$features gets only what it needs', ({ features }) => {
    const objects = render({ features });
    const hasWebhook = features.some((feature) => entries[feature].length > 0);
    const needed = ['always', ...(hasWebhook ? ['webhook'] : []), ...features]
      .flatMap((feature) => Object.entries(rights[feature]))
      .flatMap(([resource, verbs]) => verbs.split(' ').map((verb) => `${verb} ${resource}`));
    const granted = ofKind(objects, 'ClusterRole')[0].rules.flatMap(({ resources, resourceNames = [], verbs }) =>
      resources.flatMap((resource) => verbs.map((verb) => `${verb} ${[resource, ...resourceNames].join(':')}`)),
    );

    expect(new Set(granted)).toEqual(new Set(needed));
    expect(new Set(entriesOf(objects).map(({ name }) => name))).toEqual(
      new Set(features.flatMap((feature) => entries[feature]).map((name) => `${name}.kube-usher.io`)),
    );
    const crds = { allowlist: 'addressfeeds', apps: 'appenvconfigtemplatev2s' };
    expect(new Set(ofKind(objects, 'CustomResourceDefinition').map(({ spec }) => spec.names.plural))).toEqual(
      new Set(features.flatMap((feature) => crds[feature] ?? [])),
    );
    expect(podOf(objects).containers[0].args).toContain(`--features=${features}`);
  });

  test('endpoint copies alone need no webhook and no certificate', () => {
    expect(JSON.stringify(render({ features: ['endpoints'] }))).not.toMatch(/webhook|certificate|secret|issuer/i);
  });

  test.each([
    ['routes', ['services']],
    ['apps', ['services', 'appenvconfigtemplatev2s']],
    ['allowlist', expect.arrayContaining(['services', 'namespaces', 'grpcroutes', 'tlsroutes'])],
  ])('advice for %s covers %j', (feature, resources) => {
    const { rules } = entriesOf(render({ features: [feature] })).at(-1);
    expect(rules.flatMap((rule) => rule.resources)).toEqual(resources);
  });
});

test('entries fail closed at /guard and open at /assist', () => {
  const pathSecret = 's'.repeat(32);
  const entries = entriesOf(render({ webhook: { pathSecret } }));
  expect(entries.map((e) => [e.name, e.clientConfig.service.path, e.failurePolicy, e.timeoutSeconds])).toEqual([
    ['allowlist.kube-usher.io', `/guard/${pathSecret}`, 'Fail', 10],
    ['private.kube-usher.io', `/guard/${pathSecret}`, 'Fail', 10],
    ['allowlist-other.kube-usher.io', `/guard/${pathSecret}`, 'Fail', 10],
    ['private-other.kube-usher.io', `/guard/${pathSecret}`, 'Fail', 10],
    ['private-open.kube-usher.io', `/guard/${pathSecret}`, 'Fail', 10],
    ['needs-list.kube-usher.io', `/guard/${pathSecret}`, 'Fail', 10],
    ['private-needs-list.kube-usher.io', `/guard/${pathSecret}`, 'Fail', 10],
    ['conflicts.kube-usher.io', `/assist/${pathSecret}`, 'Ignore', 2],
    ['providers.kube-usher.io', `/assist/${pathSecret}`, 'Ignore', 2],
    ['pods.kube-usher.io', `/assist/${pathSecret}`, 'Ignore', 2],
    ['advice.kube-usher.io', `/assist/${pathSecret}`, 'Ignore', 2],
  ]);
  for (const entry of entries) {
    const sideEffects = entry.failurePolicy === 'Fail' ? 'NoneOnDryRun' : 'None';
    expect(entry).toMatchObject({ sideEffects, reinvocationPolicy: 'IfNeeded' });
  }
});

test('each render makes one new secret, which is nowhere but in the paths', () => {
  const [first, second] = [render(monitored), render(monitored)];
  const secretsOf = (objects) => [...new Set(entriesOf(objects).map((e) => e.clientConfig.service.path.split('/')[2]))];
  expect(secretsOf(first)).toEqual([expect.stringMatching(/^[a-z0-9]{32}$/)]);
  expect(secretsOf(second)).not.toEqual(secretsOf(first));
  expect(JSON.stringify(first).split(secretsOf(first)[0])).toHaveLength(entriesOf(first).length + 1);
});

test('only three entries look at the write of an Ingress, outside the emergency bypass', () => {
  const sendsIngresses = ({ rules }) => rules.some(({ resources }) => resources.includes('ingresses'));
  const names = entriesOf(render())
    .filter((entry) => sendsIngresses(entry) && !entry.objectSelector)
    .map(({ name }) => name);
  expect(names).toEqual(['allowlist.kube-usher.io', 'private.kube-usher.io', 'conflicts.kube-usher.io']);
});

test('a private Namespace is recognised in all 16 letter cases', () => {
  const { values } = entriesOf(render())[1].namespaceSelector.matchExpressions[0];
  expect([...new Set(values)].map((value) => value.toLowerCase())).toEqual(Array(16).fill('true'));
});

test('with privateByDefault, only false in any of its 32 letter cases or an exception leaves a Namespace out', () => {
  const privateByDefault = { enabled: true, allow: 'office', except: ['edge', '2024'] };
  const [label, name] = entriesOf(render({ privateByDefault }, 'platform'))[1].namespaceSelector.matchExpressions;
  expect([...new Set(label.values)].map((value) => value.toLowerCase())).toEqual(Array(32).fill('false'));
  expect(name.values).toEqual(['kube-system', 'platform', 'edge', '2024']);
  const pathSecret = 's'.repeat(32);
  const switchedOff = { privateByDefault: { ...privateByDefault, enabled: false }, webhook: { pathSecret } };
  expect(render(switchedOff)).toEqual(render({ webhook: { pathSecret } }));
});

test('everything follows the namespace of the release', () => {
  const text = JSON.stringify(render({ ...monitored, createNamespace: true }, 'edge'));
  expect(text).toContain('system:serviceaccount:edge:kube-usher');
  expect(text).toContain('kube-usher.edge.svc');
  expect(text).not.toMatch(/"namespace":"(?!edge")|kube-usher[/:.]kube-usher|namespace == 'kube-usher'/);
});

describe('extraFields', () => {
  const extraFields = [{ ...NETWORK_SETS, path: '/spec/{{ .Values }}$(HOME)"~1' }];
  const namesSets = ({ resources }) => resources.includes(NETWORK_SETS.plural);

  test('gives the flag, the webhook rules and the rights, and its pointer stays text', () => {
    const objects = render({ extraFields });
    const flag = podOf(objects).containers[0].args.find((arg) => arg.startsWith('--extra-fields='));
    expect(flag).not.toContain('$');
    expect(configWith(flag).extraFields.map(({ pointer }) => pointer)).toEqual([extraFields[0].path]);
    expect(ofKind(objects, 'ClusterRole')[0].rules.filter(namesSets)).toEqual([
      { apiGroups: [NETWORK_SETS.group], resources: [NETWORK_SETS.plural], verbs: ['get', 'list', 'watch', 'patch'] },
    ]);
    const entries = entriesOf(objects).filter(({ rules }) => rules.some(namesSets));
    expect(entries.map(({ name }) => name)).toEqual([
      'allowlist-other.kube-usher.io',
      'needs-list.kube-usher.io',
      'advice.kube-usher.io',
    ]);
  });

  test('grants nothing without the feature allowlist', () => {
    expect(ofKind(render({ extraFields, features: ['routes'] }), 'ClusterRole')[0].rules.filter(namesSets)).toEqual([]);
  });

  test.each([{ plural: '*' }, { group: '' }, { path: '/metadata/finalizers' }])('refuses %j', (mistake) => {
    expect(() => render({ extraFields: [{ ...NETWORK_SETS, ...mistake }] })).toThrow(/extraFields/);
  });
});

describe('flags', () => {
  test.each([
    [{ providersConfigmap: 'ranges' }, '--providers-configmap=ranges'],
    [{ defaultDialect: 'traefik' }, '--default-dialect=traefik'],
    [{ denyAllRange: '192.0.2.9/32,100::1/128' }, '--deny-all-range=192.0.2.9/32,100::1/128'],
    [{ generatedLabels: { team: 'edge', 'example.com/tier': '1' } }, '--generated-labels=example.com/tier=1,team=edge'],
    [{ defaultGateway: 'edge/public, mesh' }, '--default-gateway=edge/public, mesh'],
    [{ ambassadorId: 'a: "b" #c' }, '--ambassador-id=a: "b" #c'],
    [{ allowedRouteAnnotations: [] }, '--allowed-route-annotations='],
    [{ istioRootNamespace: 'mesh' }, '--istio-root-namespace=mesh'],
    [{ traefikSafeNaming: true }, '--traefik-safe-naming'],
    [{ kubeconfig: '/etc/other/config' }, '--kubeconfig=/etc/other/config'],
    [{ context: 'other' }, '--context=other'],
    [{ webhook: { port: 10250 } }, '--webhook-bind-address=:10250'],
    [{ extraArgs: ['--apiserver-port', '6443'] }, '6443'],
  ])('%j gives %s', (values, arg) => {
    expect(argsFor(values)).toContain(arg);
  });

  test('one replica may run without the Lease', () => {
    expect(argsFor({})).toContain('--leader-elect');
    expect(argsFor({ replicas: 1, leaderElect: false })).not.toContain('--leader-elect');
  });
});

describe('the certificate', () => {
  const secretOf = (objects) => podOf(objects).volumes[0].secret.secretName;

  test('from cert-manager is the one that is mounted and whose authority is injected', () => {
    const objects = render();
    const { metadata, spec } = ofKind(objects, 'Certificate').find((c) => c.spec.secretName === secretOf(objects));
    expect(spec.dnsNames).toEqual(['kube-usher.kube-usher.svc']);
    expect(ofKind(objects, 'MutatingWebhookConfiguration')[0].metadata.annotations).toEqual({
      'admissions.enforcer/disabled': 'true',
      'cert-manager.io/inject-ca-from': `${metadata.namespace}/${metadata.name}`,
    });
  });

  test('from an own Secret leaves no trace of cert-manager', () => {
    const objects = render({ certificate: { existingSecret: 'mine', caBundle: rootCertificates[0] } });
    expect(secretOf(objects)).toBe('mine');
    expect(JSON.stringify(objects)).not.toMatch(/cert-manager\.io\/(v1|inject)/);
    const authorities = entriesOf(objects).map((entry) => atob(entry.clientConfig.caBundle));
    expect(new Set(authorities)).toEqual(new Set([rootCertificates[0]]));
  });
});

test('a digest wins over the tag', () => {
  const digest = `sha256:${'0'.repeat(64)}`;
  const imageFor = (image) => podOf(render({ image })).containers[0].image;
  expect(imageFor({ repository: 'example.com/usher', tag: 'x' })).toBe('example.com/usher:x');
  expect(imageFor({ repository: 'example.com/usher', tag: 'x', digest })).toBe(`example.com/usher@${digest}`);
});

test.each([
  [{ feature: ['pods'] }, /feature/],
  [{ features: [] }, /features/],
  [{ features: ['allowlists'] }, /features/],
  [{ defaultDialect: 'nginx' }, /defaultDialect/],
  [{ defaultRoute: 'gateway' }, /defaultRoute/],
  [{ providersConfigmap: "it's" }, /providersConfigmap/],
  [{ managedEndpointName: '' }, /managedEndpointName/],
  [{ shutdownDelay: 5 }, /shutdownDelay/],
  [{ webhook: { port: 443 } }, /port/],
  [{ webhook: { pathSecret: 'replace-with-a-secret' } }, /pathSecret/],
  [{ webhook: { guardTimeoutSeconds: 31 } }, /guardTimeoutSeconds/],
  [{ certificate: { existingSecret: 'mine' } }, /--set-file certificate.caBundle/],
  [{ certificate: { existingSecret: 'mine', caBundle: 'certs/ca.crt' } }, /caBundle/],
  [{ denyAllRange: '0.0.0.0/0' }, /denyAllRange/],
  [{ metrics: { port: 9443 } }, /must differ/],
  [{ privateByDefault: { allow: 'office' } }, /until you set privateByDefault.enabled to true/],
  [{ privateByDefault: { enabled: true } }, /privateByDefault.allow must name/],
  [{ privateByDefault: { enabled: true, allow: 'office', except: ['team-*'] } }, /except/],
  [{ privateByDefault: { enabled: true, allow: 'office' }, features: ['routes'] }, /needs allowlist/],
  [{ extraArgs: ['--private-by-default=office'] }, /set privateByDefault/],
  [{ leaderElect: false }, /set leaderElect=true or replicas=1/],
])('the values %j are refused', (values, message) => {
  expect(() => render(values)).toThrow(message);
});
