// The policy objects that a route needs for its list.
import { draft, type Owner } from '../../../children/index.ts';
import type { Context } from '../../../core/context.ts';
import { same } from '../../../core/diff.ts';
import { RECORD } from '../../../core/keys.ts';
import { describe, refOf, withAnnotation, withAnnotations, withLabels } from '../../../core/metadata.ts';
import type { KubeObject } from '../../../core/objects.ts';
import type { AddressList } from '../addresses/address-list.ts';
import { attachesItself, keysInUse } from '../ownership/managed-keys.ts';
import { OTHER_PATHS, pathsAskedBy } from '../request/paths.ts';
import { enforcementOf } from '../targets/index.ts';
import { outputsForPath } from '../vendor/by-path.ts';
import { denyAllList } from '../vendor/deny-all.ts';
import { strictEntries } from '../vendor/list-in-force.ts';
import type { AllowlistContext, Output, Placement, PolicyType, Target } from '../vendor/output.ts';
import { isPolicyOf } from '../vendor/policy-object.ts';

export interface WantedPolicy {
  type: PolicyType;
  /** The policy object without its list. It names its namespace. */
  template: KubeObject;
  list: AddressList;
  /** The prefix that the list is for. */
  path: string;
  /** The policy object as the cluster has it. */
  stored: KubeObject | undefined;
}

/** A write to a route that is not stored yet. */
export interface RouteWrite<T extends KubeObject> {
  target: Target<T>;
  route: T;
  /** The route as it is stored. Absent for a create. */
  before: T | undefined;
  wanted: readonly WantedPolicy[];
  /** The templates of the policy objects that `before` needs, by their `describe`. */
  current: ReadonlyMap<string, KubeObject>;
}

/** The `current` of a write with these placements. */
export function currentTemplates<T extends KubeObject>(
  target: Target<T>,
  before: T | undefined,
  placements: readonly Placement<T>[],
  context: AllowlistContext,
): Map<string, KubeObject> {
  if (!before) return new Map();
  const keys = keysInUse(target, before, context);
  // A route whose request was stored a moment ago needs its policy object, though nothing records that yet.
  const awaitsPolicy = (output: Output<T>): boolean => {
    const { request, handWritten } = context.governing(before);
    if (!request || handWritten()) return false;
    return enforcementOf(target, before, context).outputs.some(({ key }) => key === output.key);
  };
  const outputs = target.outputs.filter(
    (output) =>
      placements.some((each) => each.output.key === output.key) &&
      (keys.includes(output.key) || (attachesItself(output) && awaitsPolicy(output))),
  );
  const paths = pathsAskedBy(context.governing(before).request);
  const templates = templatesByPath(outputs, paths, before, context);
  return new Map(templates.map((template) => [describe(template), template]));
}

export function wantedPolicies<T extends KubeObject>(
  route: T,
  placements: readonly Placement<T>[],
  context: AllowlistContext,
): WantedPolicy[] {
  const restIsClosed = placements.some(({ path, list }) => path === OTHER_PATHS && !list.admitsEveryone);
  return placements.flatMap(({ output, list, path }) => {
    const { type, replacesOthers } = output.policy ?? {};
    if (!type || (type.attachesItself && list.admitsEveryone && !(replacesOthers && restIsClosed))) return [];
    return templatesOf(output, path, route, context)
      .map((template) => {
        const { namespace, name } = refOf(template);
        return { type, template, list, path, stored: context.view.get(type.kind, namespace, name) };
      })
      .filter(({ stored }) => !stored || isPolicyOf(stored, route));
  });
}

/** The policy objects of these outputs for a route with lists for these paths. */
export function templatesByPath<T extends KubeObject>(
  outputs: readonly Output<T>[],
  paths: readonly string[],
  route: T,
  context: AllowlistContext,
): KubeObject[] {
  return paths.flatMap((path) =>
    outputsForPath(outputs, path, paths).flatMap((output) => templatesOf(output, path, route, context)),
  );
}

/** The output's policy objects for a route, without their list. Each names its namespace. */
function templatesOf<T extends KubeObject>(
  { policy }: Output<T>,
  path: string,
  route: T,
  context: AllowlistContext,
): KubeObject[] {
  if (!policy || !context.view.serves(policy.type.kind)) return [];
  const { namespace } = route.metadata;
  return policy
    .templatesFor(route, context)
    .map((template) => ({ ...template, metadata: { namespace, ...template.metadata } }))
    .map((template) => (path === OTHER_PATHS ? template : withAnnotation(template, RECORD.managedPaths, path)));
}

/** The policy object as Usher stores it, without the annotations and labels that would switch it off. */
export function draftPolicy(
  owner: Owner,
  { type, stored }: WantedPolicy,
  body: KubeObject,
  context: Context,
): KubeObject {
  const unset = (keys: readonly string[] = []): Record<string, undefined> =>
    Object.fromEntries(keys.map((key) => [key, undefined]));
  const policy = draft(owner, body, stored, context.config);
  return withLabels(withAnnotations(policy, unset(type.lockedAnnotations)), unset(type.lockedLabels));
}

/** Returns undefined if the policy object has no valid list. */
export function listIn(type: PolicyType, policy: KubeObject): AddressList | undefined {
  return strictEntries(type.listOf(policy));
}

/** Whether the policy object exists, and admits nobody outside the wanted list. */
export function isWithinList({ type, template, list, stored }: WantedPolicy, context: Context): boolean {
  if (!stored) return false;
  if (same(type.listOf(stored), type.listOf(type.withList(template, list.texts)))) return true;
  const admitted = listIn(type, stored);
  return admitted !== undefined && list.concat(denyAllList(context.config)).covers(admitted);
}

/** Whether the policy object was written for another `via`, which is all that one that takes it holds beside its list. */
export function isForOtherProxies(wanted: WantedPolicy): boolean {
  return wanted.type.takesVia === true && wanted.stored !== undefined && !hasWantedScope(wanted);
}

/** Whether the policy object exists, and applies to what the template does. */
export function hasWantedScope({ type, template, stored }: WantedPolicy): boolean {
  const specOf = (policy: KubeObject): unknown => ({ ...type.withList(policy, []), apiVersion: '', metadata: {} });
  return stored !== undefined && same(specOf(stored), specOf(template));
}
