import type { Kind } from '../core/kind.ts';
import type { Ref } from '../core/metadata.ts';
import type { Selector } from '../core/view.ts';

/** The path of one object, or without a name that of a collection. */
export function pathOf(kind: Kind, { namespace, name }: Partial<Ref> = {}): string {
  const scope = namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `${discoveryPathOf(kind)}${scope}/${kind.plural}${name ? `/${encodeURIComponent(name)}` : ''}`;
}

export function discoveryPathOf(kind: Kind): string {
  const { apiVersion } = kind;
  return apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
}

export function queryPathOf(kind: Kind, selector: Selector, parameters: Readonly<Record<string, string>>): string {
  const query = new URLSearchParams({ ...selectorsOf(selector), ...parameters });
  return `${pathOf(kind, { namespace: selector.namespace })}?${query.toString()}`;
}

/** Such as `pods?synth`. Two watches with the same description are the same. */
export function describeWatch(kind: Kind, selector: Selector): string {
  const filter = Object.values(selectorsOf(selector)).join(',');
  return `${selector.namespace ? `${selector.namespace}/` : ''}${kind.resourceName}${filter ? `?${filter}` : ''}`;
}

function selectorsOf({ name, labels }: Selector): Record<string, string> {
  const terms = Object.entries(labels ?? {}).map(([key, value]) =>
    typeof value === 'string' ? `${key}=${literal(value)}` : value ? key : `!${key}`,
  );
  return {
    ...(name !== undefined && { fieldSelector: `metadata.name=${literal(name)}` }),
    ...(labels && { labelSelector: terms.join(',') }),
  };
}

/** Label selectors have no escapes, so a value that could be read as syntax is refused. */
function literal(value: string): string {
  if (!/^[-\w.]*$/.test(value)) throw new Error(`${JSON.stringify(value)} is not a valid value for a selector`);
  return value;
}
