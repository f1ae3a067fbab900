// Kong takes its list from a KongPlugin, which the user writes and Usher fills. While one is missing its route is open.
import type { Context } from '../../../core/context.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import type { Kind } from '../../../core/kind.ts';
import { unique } from '../../../core/maps.ts';
import { annotation, commaList, describe, keyOf, refOf, type Ref } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import { withWrite } from '../../../core/overlay-view.ts';
import { blocker, quote, warning, type Problem } from '../../../core/problem.ts';
import type { Index, View } from '../../../core/view.ts';
import { Ingress, KongConsumer, KongConsumerGroup, KongPlugin, ReferenceGrant } from '../../../kinds/index.ts';
import type { AddressList } from '../addresses/address-list.ts';
import { inPlace, isListOfStrings } from '../vendor/in-place.ts';
import { strictEntries } from '../vendor/list-in-force.ts';
import { obstructed, type AllowlistContext, type Dialect, type Obstacle, type Vendor } from '../vendor/output.ts';

const PLUGIN = 'ip-restriction';
const PLUGINS_KEY = 'konghq.com/plugins';
const CONSUMERS: readonly Kind[] = [KongConsumer, KongConsumerGroup];

function listOf({ config }: KongPlugin): readonly string[] | undefined {
  return isListOfStrings(config?.allow) ? config.allow : undefined;
}

function obstacles({ plugin = '', disabled, configFrom, configPatches }: KongPlugin): Obstacle[] {
  if (plugin !== PLUGIN)
    return [{ message: `plugin: ${quote(plugin)} takes no addresses; put the request on a KongPlugin of ${PLUGIN}` }];
  const patchesList = configPatches?.some(({ path = '' }) => /^(\/allow(\/|$)|$)/.test(path));
  return [
    ...(disabled ? ['disabled: true switches the list off; remove it'] : []),
    ...(configFrom ? ['configFrom cannot be combined with the list in config; remove it'] : []),
    ...(patchesList ? ['configPatches changes the list; remove that patch'] : []),
  ].map((message) => ({ message }));
}

/** The plugins that the object names. One in another namespace is written `namespace:name`. */
function pluginRefsOf(object: KubeObject): Ref[] {
  return commaList(annotation(object, PLUGINS_KEY)).map((text) => {
    const [name = '', namespace = refOf(object).namespace] = text.split(':').reverse();
    return { namespace, name };
  });
}

const BY_PLUGIN: Index = { name: 'kong-plugin', keysOf: (object) => unique(pluginRefsOf(object).map(keyOf)) };
const BY_GRANTEE: Index<ReferenceGrant> = {
  name: 'kong-grantee',
  keysOf: (grant) => unique(grant.spec?.from?.map(({ namespace }) => `${refOf(grant).namespace} ${namespace}`)),
};

/** A plugin that a consumer names too applies only to that consumer's requests, and no longer to the route. */
function isForConsumers(plugin: KongPlugin, view: View): boolean {
  const { namespace } = refOf(plugin);
  return CONSUMERS.flatMap((kind) => view.list(kind, BY_PLUGIN, keyOf(refOf(plugin))))
    .map((consumer) => refOf(consumer).namespace)
    .some((from) => from === namespace || view.list(ReferenceGrant, BY_GRANTEE, `${namespace} ${from}`).length > 0);
}

function pluginsOf(ingress: Ingress, context: Context): KongPlugin[] {
  return unique(commaList(annotation(ingress, PLUGINS_KEY)))
    .flatMap((name) => context.view.get(KongPlugin, refOf(ingress).namespace, name) ?? [])
    .filter(({ plugin }) => plugin === PLUGIN);
}

function usersListOn(ingress: Ingress, context: Context): AddressList | undefined {
  const [only, another] = pluginsOf(ingress, context);
  // A route takes one plugin of each type, and a plugin that names protocols does not run on the others.
  if (!only || another || obstacles(only).length > 0 || isForConsumers(only, context.view)) return undefined;
  if (only.protocols?.length && !['http', 'https'].every((each) => only.protocols?.includes(each))) return undefined;
  return strictEntries(listOf(only));
}

const message = `Kong takes its list from a KongPlugin; put ${ANNOTATION.allow} on one of ${PLUGIN}, and name that in ${PLUGINS_KEY}`;

/** It writes nothing. It lets an audit and a private Namespace see the user's plugin. */
const dialect: Dialect = {
  name: 'kong',
  controller: /^ingress-controllers\.konghq\.com\/kong$/,
  outputs: [],
  enforcementOf: () => obstructed([{ message, noDialect: true, keepsStoredList: true }]),
  accessOf(ingress, context) {
    const list = usersListOn(ingress, context);
    return [{ admits: list, usersPolicies: list, behind: pluginsOf(ingress, context) }];
  },
};

/** The Ingresses whose list this consumer would switch off. Where a list is asked for, the write is refused. */
function openedBy(consumer: KubeObject, context: AllowlistContext): Problem[] {
  const listWith = (stored: KubeObject | undefined, ingress: Ingress): AddressList | undefined =>
    usersListOn(ingress, { ...context, view: withWrite(context.view, consumer, stored) });
  return unique(pluginRefsOf(consumer).flatMap((ref) => context.view.list(Ingress, BY_PLUGIN, keyOf(ref))))
    .filter((ingress) => listWith(undefined, ingress) && !listWith(consumer, ingress))
    .map((ingress) => {
      const mustHold = context.governing(ingress).resolution()?.isPublic === false;
      const message = `${PLUGINS_KEY}: the list of ${describe(ingress)} would apply only to this ${consumer.kind}, and let all others in; name a KongPlugin of its own here`;
      return mustHold ? blocker('CannotProtect', message) : warning('NowPublic', message);
    });
}

export const kong: Vendor = {
  clientAddressSetting: "trusted_ips and real_ip_header in Kong's configuration",
  reads: [...CONSUMERS, ReferenceGrant],
  checks: CONSUMERS.map((kind) => ({ kind, guardsPrivateNamespaces: true, problemsOf: openedBy })),
  dialects: [dialect],
  targets: [
    inPlace<KongPlugin>({
      kind: KongPlugin,
      key: 'config.allow',
      listOf,
      withList: (plugin, allow) => ({ ...plugin, config: { ...plugin.config, allow } }),
      obstacles,
      routesBehind: (plugin, { view }) =>
        view
          .list(Ingress, BY_PLUGIN, keyOf(refOf(plugin)))
          .filter((ingress) => refOf(ingress).namespace === refOf(plugin).namespace),
    }),
  ],
};
