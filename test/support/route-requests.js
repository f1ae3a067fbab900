// Route annotations for property tests: mostly near the edge of what is valid, so that many are accepted.
import fc from 'fast-check';

const textOf = (units, maxLength) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength });
const joined = (part, separator, maxLength) =>
  fc.array(part, { minLength: 1, maxLength }).map((parts) => parts.join(separator));
const mostly = (usual, ...odd) =>
  fc.oneof({ arbitrary: usual, weight: 20 }, fc.constantFrom(...odd), fc.string({ unit: 'binary' }));

const word = fc.oneof(
  { arbitrary: textOf('abz09', 5).map((rest) => `a${rest}`), weight: 12 },
  fc.constantFrom('a-b', 'xn--bcher-kva', 'no', 'null', '1e3', '7', 'A', '-', 'a'.repeat(63), 'a'.repeat(64)),
);
const host = fc.tuple(fc.constantFrom('', '', '*.'), joined(word, '.', 3)).map((parts) => parts.join(''));
const segment = fc.oneof(
  { arbitrary: textOf([..."aZ0-_.~!$&'()*+,;=:@", '%20'], 6), weight: 12 },
  fc.constantFrom('.', '..', '%2F', '%', '', '`', '{id}'),
);
const path = joined(segment, '/', 3).map((rest) => `/${rest}`);
const share = fc.tuple(word, fc.constantFrom(0, 1, 10, 90, 1e6, 1e6 + 1)).map((parts) => parts.join('='));
const extras = fc.dictionary(
  word.map((name) => `cert-manager.io/${name}`),
  fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\0', '\ud800', '<&>')),
  { maxKeys: 2 },
);

const common = {
  host: mostly(joined(host, ', ', 3), '*', '', '192.0.2.1', 'a.test:80', `${'a.'.repeat(126)}a`),
  path: mostly(path, '/', '/a/', 'a', `/${'a'.repeat(1022)}`, `/${'a'.repeat(1024)}`),
  port: mostly(fc.constantFrom('80', 'http'), '0', '81'),
  'route-annotations': mostly(extras.map(JSON.stringify), '[]', '{"a":1}', '{"__proto__":"x"}'),
};
const strip = {
  'strip-prefix': mostly(fc.constantFrom('true', 'False'), 'yes'),
  timeout: mostly(fc.constantFrom('30s', '1m30s', '1ms', '24h', '0'), '30', '1.5s', '25h'),
};
const gateways = mostly(joined(joined(word, '/', 2), ',', 2), 'mesh', 'mesh,edge', 'edge,shop/edge');
const split = mostly(joined(share, ',', 3), 'a=-1', 'a=1.5');
const asking = (route, fields, ...required) =>
  fc.record({ route: fc.constant(route), ...common, ...fields }, { requiredKeys: ['route', ...required] });

export const routeRequests = fc.oneof(
  asking('istio', { ...strip, gateway: gateways, split }),
  asking('httproute', { ...strip, listener: word, gateway: gateways, split }, 'gateway'),
  asking('ingress', { 'ingress-class': word, 'tls-secret': joined(word, '.', 2) }),
  asking('emissary', strip),
);
