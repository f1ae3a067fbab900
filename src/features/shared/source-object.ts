import { sourceOf } from '../../children/index.ts';
import type { Context } from '../../core/context.ts';
import { refOf } from '../../core/metadata.ts';
import type { KubeObject } from '../../core/objects.ts';
import { AppConfig, Service } from '../../kinds/index.ts';

/** The Service or app config that a route was generated for. Returns undefined if it is gone, or its kind is not watched. */
export function sourceObjectOf(route: KubeObject, { view, config }: Context): KubeObject | undefined {
  const [kind, name = ''] = sourceOf(route)?.split('/') ?? [];
  const { namespace } = refOf(route);
  if (kind === Service.kind) return view.get(Service, namespace, name);
  return kind === AppConfig.kind && config.features.has('apps') ? view.get(AppConfig, namespace, name) : undefined;
}
