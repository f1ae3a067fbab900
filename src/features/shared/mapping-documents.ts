// Emissary reads Mappings from YAML documents in an annotation of a Service. Usher's stand there beside the user's own.
import { annotation } from '../../core/metadata.ts';
import type { Service } from '../../kinds/index.ts';

export const MAPPINGS = 'getambassador.io/config';
/** The first line of each of Usher's documents. Clusters store it. */
export const MAPPING_MARK = '# Managed by kube-usher';

/** Each document with its own `---` line, so that joining them gives the annotation back. */
export function mappingDocumentsOf(service: Service): string[] {
  return annotation(service, MAPPINGS)?.split(/^(?=---(?:\s|$))/m) ?? [];
}

export function isUshersMapping(document: string): boolean {
  return document.includes(MAPPING_MARK) && document.split('\n', 2).some((line) => line.trimEnd() === MAPPING_MARK);
}

export function hasUsersMappings(service: Service): boolean {
  return mappingDocumentsOf(service).some((document) => !isUshersMapping(document) && document.includes('Mapping'));
}
