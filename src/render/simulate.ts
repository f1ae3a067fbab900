// A cluster in memory: admits each manifest, then runs the controllers until nothing changes.
import type { Context } from '../core/context.ts';
import type { FeatureSet } from '../core/feature-set.ts';
import type { Kind } from '../core/kind.ts';
import { unique } from '../core/maps.ts';
import { MemoryView } from '../core/memory-view.ts';
import { describe, keyOf, type Ref } from '../core/metadata.ts';
import { generatedName } from '../core/names.ts';
import type { KubeObject } from '../core/objects.ts';
import { withWrite } from '../core/overlay-view.ts';
import { contextFor, type Planner } from '../core/planner.ts';
import { format, type Problem, type Reason } from '../core/problem.ts';
import { inWriteOrder } from '../core/write-order.ts';
import { ConfigMap } from '../kinds/index.ts';
import { podFrom } from './pod-templates.ts';
import { withMetadata, type Manifest } from './schema.ts';

/** The longest chain, from a GameServer through its pod, Service and route and back, takes far fewer. */
const MAX_PASSES = 50;
/** The controllers report lasting warnings again, once every object exists. These are given only at admission. */
const ADMISSION_ONLY: readonly Reason[] = ['EntriesReplaced', 'NowPublic', 'NothingToProtect'];

export interface Finding {
  /** Such as `Ingress shop/web`. */
  subject: string;
  problem: Problem;
  refused: boolean;
}

/** Objects that are there before the manifests come. They are not admitted again. */
export interface Cluster {
  stored: readonly KubeObject[];
  /** Whether a stored object stays as it is where a manifest has its name. */
  overrules(object: KubeObject): boolean;
}

export interface Simulation {
  /** The manifests as given, with the namespace and the name that the API server would give them. */
  inputs: Manifest[];
  /** The manifests that would be stored, in their order, then the generated objects. */
  objects: Manifest[];
  findings: Finding[];
}

/** Of two manifests for one object the later wins, as with `kubectl apply`. Every optional API counts as installed. */
export function simulate(
  manifests: readonly Manifest[],
  planner: Planner,
  now = Date.now(),
  defaultNamespace = 'default',
  cluster: Cluster = { stored: [], overrules: () => false },
): Simulation {
  const { features } = planner;
  const isKnown = (manifest: Manifest): boolean => features.scheme.kindOf(manifest) !== undefined;
  const inputs = manifests.map((manifest, i) => {
    const kind = features.scheme.kindOf(manifest);
    return kind ? withDefaults(kind, manifest, i, defaultNamespace) : manifest;
  });
  const view = new MemoryView(
    [...cluster.stored, ...inputs.filter(isKnown), ...cluster.stored.filter((each) => cluster.overrules(each))],
    { watched: features.watches.map(({ kind }) => kind) },
  );
  const context = contextFor(planner, view, now);
  const others = new Map(
    inputs.filter((input) => !isKnown(input)).map((input) => [input, checkOtherKind(features, input, context)]),
  );
  const findings = [
    ...admitAll(features, view, context, cluster),
    ...[...others.values()].flat(),
    ...reconcileAll(features, view, context),
    ...inputs.flatMap((input) => checkPodTemplate(features, input, defaultNamespace, context)),
  ];

  const stored = inputs.flatMap((input) => {
    if (isKnown(input)) return view.current(input) ?? [];
    return others.get(input)?.some(({ refused }) => refused) ? [] : input;
  });
  const byText = new Map(findings.map((finding) => [`${finding.subject} ${format(finding.problem)}`, finding]));
  return { inputs, objects: unique([...stored, ...view.all()]), findings: [...byText.values()] };
}

export function findingsOn(object: KubeObject, problems: readonly Problem[], refused = false): Finding[] {
  return problems.map((problem) => ({ subject: describe(object), problem, refused }));
}

/** Gives the object the namespace and the name that the API server would. */
function withDefaults(kind: Kind, object: KubeObject, position: number, defaultNamespace: string): KubeObject {
  const { name, generateName = '', namespace = '' } = object.metadata;
  const hasNamespace = !kind.clusterScoped && !(kind.scopeUnknown && namespace === '');
  const metadata = {
    ...object.metadata,
    name: name ?? generatedName(generateName, String(position)),
    namespace: hasNamespace ? namespace || defaultNamespace : undefined,
  };
  return { ...object, metadata };
}

function admitAll(features: FeatureSet, view: MemoryView, context: Context, cluster: Cluster): Finding[] {
  const stored = new Set(cluster.stored);
  const objects = view.all().filter((object) => !stored.has(object));
  // Providers first: a ConfigMap that is refused provides nothing.
  objects.sort((a, b) => Number(ConfigMap.is(b)) - Number(ConfigMap.is(a)));
  return objects.flatMap((object) => {
    const verdict = features.admit(object, context);
    const refused = verdict.refusals.length > 0;
    if (refused) view.delete(object);
    else view.set(verdict.object);
    const admissionOnly = verdict.warnings.filter(({ reason }) => ADMISSION_ONLY.includes(reason));
    return findingsOn(object, refused ? verdict.refusals : admissionOnly, refused);
  });
}

/** No controller plans such an object, and no webhook sees it in a cluster. A request on it would be ignored there. */
function checkOtherKind(features: FeatureSet, manifest: Manifest, context: Context): Finding[] {
  const object = withMetadata(manifest);
  const { refusals, warnings } = features.admit(object, context);
  return [...findingsOn(object, refusals, true), ...findingsOn(object, warnings)];
}

/** The warnings that a pod made from the manifest's template would get. Nothing is generated for it. */
function checkPodTemplate(
  features: FeatureSet,
  manifest: Manifest,
  defaultNamespace: string,
  context: Context,
): Finding[] {
  const { name = 'unnamed', namespace = '' } = withMetadata(manifest).metadata;
  const metadata = { name, namespace: namespace || defaultNamespace };
  const { pod, gameServer } = podFrom(manifest, metadata) ?? {};
  if (!pod) return [];
  const view = gameServer ? withWrite(context.view, gameServer, gameServer) : context.view;
  const verdicts = [pod, gameServer ?? []].flat().map((each) => features.admit(each, { ...context, view }));
  const subject = `the pod template of ${describe({ ...manifest, metadata })}`;
  const problems = verdicts.flatMap(({ refusals, warnings }) => [...refusals, ...warnings]);
  return problems.map((problem) => ({ subject, problem, refused: false }));
}

function reconcileAll({ controllers }: FeatureSet, view: MemoryView, context: Context): Finding[] {
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const findings: Finding[] = [];
    let writes = 0;
    for (const controller of controllers) {
      const subjects: Ref[] = view.all().flatMap((object) => controller.subjectOf(object) ?? []);
      for (const subject of new Map(subjects.map((each) => [keyOf(each), each])).values()) {
        const { changes = [], eventTargets = [], problems = [] } = controller.plan(subject, context) ?? {};
        for (const change of inWriteOrder(changes)) {
          if (change.action === 'delete') view.delete(change.before);
          else view.set(change.after);
          writes++;
        }
        findings.push(...eventTargets.flatMap((object) => findingsOn(object, problems)));
      }
    }
    if (writes === 0) return findings;
  }
  throw new Error(`the plans did not settle in ${MAX_PASSES} passes; please report this with the manifests`);
}
