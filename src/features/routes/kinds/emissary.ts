// Emissary reads Mappings from an annotation of the Service itself, beside any documents that the user wrote there.
import type { Config } from '../../../core/config.ts';
import { refOf, withAnnotation } from '../../../core/metadata.ts';
import { hash } from '../../../core/names.ts';
import { orAnyHost } from '../../../exposure/match.ts';
import type { Service } from '../../../kinds/index.ts';
import { gameIdOf } from '../../shared/game-source.ts';
import { isUshersMapping, MAPPING_MARK, mappingDocumentsOf, MAPPINGS } from '../../shared/mapping-documents.ts';
import type { Route, RouteKind } from '../route.ts';
import { flatYaml } from './flat-yaml.ts';

export const emissary: RouteKind = {
  name: 'emissary',
  settings: ['stripPrefix', 'timeout'],
  output: { description: 'an Emissary Mapping', build: mappings, read: storedMappings, write: withMappings },
};

/** The Mappings for a route, as YAML documents. */
function mappings(route: Route, service: Service, { ambassadorId }: Config): string[] {
  const { path } = route;
  const [backend] = route.backends;
  const first = firstName(service) ?? `${route.service.name}-${hash(route.service.name)}`;
  // Emissary's prefixes are plain strings, so whole segments take two Mappings.
  const prefixes = path === '/' ? [{ prefix: '/' }] : [{ prefix: `${path}/` }, { prefix: path, prefix_exact: true }];
  const matches = orAnyHost(route.hosts).flatMap((hostname) => prefixes.map((each) => ({ hostname, ...each })));
  return matches.map((match, i) => {
    const mapping = {
      apiVersion: 'getambassador.io/v3alpha1',
      kind: 'Mapping',
      name: i === 0 ? first : `${first}-${hash(first, match.hostname, match.prefix)}`,
      ambassador_id: ambassadorId === undefined ? undefined : [ambassadorId],
      ...match,
      rewrite: route.stripPrefix ? '/' : '',
      service: `${backend.name}.${route.service.namespace}:${backend.port}`,
      timeout_ms: route.timeout?.milliseconds,
      allow_upgrade: ['websocket'],
    };
    return `---\n${MAPPING_MARK}\n${flatYaml(mapping)}`;
  });
}

/** The name of a game's first Mapping, which is the one that earlier game-server controllers used. */
function firstName(service: Service): string | undefined {
  // The Service's name has the id in a form that is valid in a name.
  return gameIdOf(service) === undefined ? undefined : refOf(service).name.replace(/^game-/, 'game-mapping-');
}

function storedMappings(service: Service): string[] {
  return mappingDocumentsOf(service).filter(isUshersMapping);
}

function withMappings(service: Service, documents: readonly string[]): Service {
  const all = mappingDocumentsOf(service);
  const first = firstName(service);
  // An adopted Service has an unmarked document of this name from its earlier controller.
  const kept = all.filter((each) => !isUshersMapping(each) && (first === undefined || nameIn(each) !== first));
  if (documents.length === 0 && kept.length === all.length) return service;
  const users = kept.join('');
  const separator = users === '' || users.endsWith('\n') || documents.length === 0 ? '' : '\n';
  const text = users + separator + documents.join('');
  return withAnnotation(service, MAPPINGS, text.trim() === '' ? undefined : text);
}

/** Finds the first `name`, in YAML or JSON. A YAML parser would hold up admission for seconds on a large malformed text. */
function nameIn(document: string): string | undefined {
  return /(?:^|[\s{,])["']?name["']?: *["']?([-\w.]+)/.exec(document)?.[1];
}
