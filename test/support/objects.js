// Small valid manifests. Each takes its metadata (name, namespace, labels, annotations, ...) and an optional `spec`,
// whose fields replace the default ones.

export function ingress({ className = 'nginx', host, backend = 'web', spec, ...given } = {}) {
  const metadata = named('web', given);
  const service = { name: backend, port: { name: 'http' } };
  const paths = [{ path: '/', pathType: 'Prefix', backend: { service } }];
  const rules = [
    { host: host ?? `${metadata.name ?? 'web'}.${metadata.namespace ?? 'default'}.test`, http: { paths } },
  ];
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata,
    spec: { ...(className && { ingressClassName: className }), rules, ...spec },
  };
}

export function service({ spec, ...metadata } = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: named('web', metadata),
    spec: { ports: [{ name: 'http', port: 80, targetPort: 8080 }], ...spec },
  };
}

export function pod({ spec, ...metadata } = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: named('game', metadata),
    spec: { containers: [{ name: 'server', image: 'server', ports: [{ containerPort: 7654 }] }], ...spec },
  };
}

/** The providers of one namespace; by default, of the whole cluster. */
export function providers(data, namespace = 'kube-usher') {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'dmz-controller', namespace }, data };
}

export function ingressClass({ controller = 'k8s.io/ingress-nginx', ...metadata } = {}) {
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'IngressClass',
    metadata: named('nginx', metadata),
    spec: { controller },
  };
}

function named(name, metadata) {
  return metadata.generateName ? metadata : { name, ...metadata };
}

/** The ConfigMap that `usher revoke` writes. */
export function revocations(_revoked, namespace = 'kube-usher') {
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'kube-usher-revoked', namespace },
    data: { _revoked },
  };
}
