// Kong takes its list from a KongPlugin, which the user writes and Usher fills. While one is missing its route is open.
import type { Context } from '../../../core/context.ts';
import { ANNOTATION } from '../../../core/keys.ts';
import { annotation, commaList, refOf } from '../../../core/metadata.ts';
import { quote } from '../../../core/problem.ts';
import { KongPlugin, type Ingress } from '../../../kinds/index.ts';
import type { AddressList } from '../addresses/address-list.ts';
import { inPlace, isListOfStrings } from '../vendor/in-place.ts';
import { strictList } from '../vendor/list-in-force.ts';
import { obstructed, type Dialect, type Obstacle, type Vendor } from '../vendor/output.ts';

const PLUGIN = 'ip-restriction';
const PLUGINS_KEY = 'konghq.com/plugins';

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

function pluginsOf(ingress: Ingress, context: Context): KongPlugin[] {
  return [...new Set(commaList(annotation(ingress, PLUGINS_KEY)))]
    .flatMap((name) => context.view.get(KongPlugin, refOf(ingress).namespace, name) ?? [])
    .filter(({ plugin }) => plugin === PLUGIN);
}

function usersListOn(ingress: Ingress, context: Context): AddressList | undefined {
  const [only, another] = pluginsOf(ingress, context);
  // A route takes one plugin of each type, and a plugin that names protocols does not run on the others.
  if (!only || another || obstacles(only).length > 0) return undefined;
  if (only.protocols?.length && !['http', 'https'].every((each) => only.protocols?.includes(each))) return undefined;
  return strictList(listOf(only)?.join(',') ?? '');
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

export const kong: Vendor = {
  dialects: [dialect],
  targets: [
    inPlace<KongPlugin>({
      kind: KongPlugin,
      key: 'config.allow',
      listOf,
      withList: (plugin, allow) => ({ ...plugin, config: { ...plugin.config, allow } }),
      obstacles,
    }),
  ],
};
