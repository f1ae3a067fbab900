// An allocation can set labels and annotations, but nothing in Agones removes them. Usher does, when the server is Ready again.
import { previousOf, type Context } from '../../core/context.ts';
import { same } from '../../core/diff.ts';
import { parseStrings } from '../../core/json.ts';
import { ANNOTATION, LABEL, RECORD, SYNTH } from '../../core/keys.ts';
import {
  annotation,
  annotationBytes,
  controllerOf,
  MAX_ANNOTATION_BYTES,
  refOf,
  withAnnotations,
  withLabels,
} from '../../core/metadata.ts';
import type { Strings } from '../../core/objects.ts';
import { unchanged, type Plan } from '../../core/plan.ts';
import { checkKeys, LOOKS_LIKE_PREFIX } from '../../core/unknown-keys.ts';
import type { View } from '../../core/view.ts';
import { GameServerSet, type GameServer } from '../../kinds/index.ts';
import { askingFor, ownRequest, REQUEST_KEYS } from '../allowlist/index.ts';
import { idOf, LAST_ALLOCATED, SDK_SYNTH } from './agones.ts';
import { readinessOf, withReadiness } from './readiness.ts';

const REQUESTS: ReadonlySet<string> = new Set(REQUEST_KEYS);
const RECORDS: ReadonlySet<string> = new Set(Object.values(RECORD));
/** The settings that decide a game's URL and address. */
const LOCATION_KEYS = [
  ANNOTATION.route,
  ANNOTATION.host,
  ANNOTATION.path,
  ANNOTATION.gateway,
  ANNOTATION.listener,
  ANNOTATION.tlsSecret,
  ANNOTATION.serviceType,
];

/**
 * Prepares a write of Agones's. The answer to an allocation is the GameServer as that write stores it, and a server can be
 * allocated as soon as it is Ready, so the reconciler would come too late for both.
 */
export function admitGameServer(gameServer: GameServer, context: Context): Plan<GameServer> {
  const previous = previousOf(gameServer, context);
  if (!previous) return checkKeys(gameServer);
  // The last match set none of Usher's keys, so there is nothing to remove. The keys that this write adds must stay.
  if (hasReturned(previous) && hasReturned(gameServer) && hasNoSettings(previous))
    return unchanged(asReleased(gameServer));
  if (hasReturned(gameServer)) return unchanged(release(gameServer, context.view));
  const recorded = gameServer.status?.state === 'Allocated' ? withRecordOf(previous, gameServer) : gameServer;
  return unchanged(withoutStaleReadiness(recorded, previous));
}

/** Whether the server has called `Ready()` since its last allocation, and still has what that set. */
export function hasReturned(gameServer: GameServer): boolean {
  return ['RequestReady', 'Ready'].includes(gameServer.status?.state ?? '') && hasUnreleasedMatch(gameServer);
}

function hasUnreleasedMatch(gameServer: GameServer): boolean {
  const allocatedAt = annotation(gameServer, LAST_ALLOCATED);
  return (
    annotation(gameServer, RECORD.beforeAllocation) !== undefined ||
    (allocatedAt !== undefined && allocatedAt !== annotation(gameServer, RECORD.released))
  );
}

/** The GameServer with the id and the settings that it had before it was allocated, and not ready. */
export function release(gameServer: GameServer, view: View): GameServer {
  const recorded = parseStrings(annotation(gameServer, RECORD.beforeAllocation));
  const { [SYNTH]: id, ...settings } = recorded ?? settingsOfFleet(gameServer, view) ?? closedSettings(gameServer);
  const cleared = Object.fromEntries(Object.keys(annotationsOf(gameServer.metadata)).map((key) => [key, undefined]));
  const restored = withAnnotations(gameServer, { ...cleared, ...annotationsOf({ annotations: settings }) });
  return asReleased(withReadiness(withLabels(restored, { [SYNTH]: id, [SDK_SYNTH]: undefined }), undefined));
}

function asReleased(gameServer: GameServer): GameServer {
  return withAnnotations(gameServer, {
    [RECORD.beforeAllocation]: undefined,
    [RECORD.released]: annotation(gameServer, LAST_ALLOCATED),
  });
}

/** Records the settings of `previous`, if none of them can be a match's. */
function withRecordOf(previous: GameServer, allocated: GameServer): GameServer {
  const wasUnused = previous.status?.state !== 'Allocated' && !hasUnreleasedMatch(previous);
  const record =
    annotation(previous, RECORD.beforeAllocation) ??
    (wasUnused || hasNoSettings(previous) ? JSON.stringify(settingsIn(previous.metadata)) : undefined);
  const recorded = withAnnotations(allocated, { [RECORD.beforeAllocation]: record, [RECORD.released]: undefined });
  return annotationBytes(recorded) > MAX_ANNOTATION_BYTES ? allocated : recorded;
}

/** A new id, host or path gives another URL. A new list keeps the URL, but is not in force yet. */
function withoutStaleReadiness(gameServer: GameServer, previous: GameServer): GameServer {
  const id = idOf(gameServer);
  const hasNewId = id !== idOf(previous) && id !== readinessOf(gameServer)?.id;
  const hasMoved = LOCATION_KEYS.some((key) => annotation(gameServer, key) !== annotation(previous, key));
  if (hasNewId || hasMoved) return withReadiness(gameServer, undefined);
  const hasNewList = !same(askingFor(ownRequest(gameServer)), askingFor(ownRequest(previous)));
  return hasNewList ? withLabels(gameServer, { [LABEL.routeReady]: undefined }) : gameServer;
}

/** A server that was allocated while Usher was down has no record. Its Fleet's template says what it started with. */
function settingsOfFleet(gameServer: GameServer, view: View): Strings | undefined {
  const owner = controllerOf(gameServer);
  const set =
    owner?.kind === GameServerSet.kind && view.getLatest(GameServerSet, refOf(gameServer).namespace, owner.name);
  return set ? settingsIn(set.spec?.template?.metadata ?? {}) : undefined;
}

/** Nothing tells the server's own settings from the match's. They stay, but a list among them admits nobody. */
function closedSettings(gameServer: GameServer): Strings {
  const others = Object.entries(annotationsOf(gameServer.metadata)).filter(([key]) => !REQUESTS.has(key));
  return { ...Object.fromEntries(others), ...(ownRequest(gameServer) && { [ANNOTATION.allow]: '' }) };
}

function hasNoSettings(gameServer: GameServer): boolean {
  return idOf(gameServer) === undefined && Object.keys(annotationsOf(gameServer.metadata)).length === 0;
}

/** The label `synth` and the annotations that users write for Usher, in one map. */
function settingsIn(metadata: { labels?: Strings; annotations?: Strings }): Strings {
  const id = metadata.labels?.[SYNTH];
  return { ...annotationsOf(metadata), ...(id !== undefined && { [SYNTH]: id }) };
}

function annotationsOf({ annotations = {} }: { annotations?: Strings }): Strings {
  // A misspelt key counts, because it would keep every later match from getting a route.
  const isSetting = (key: string): boolean => REQUESTS.has(key) || (LOOKS_LIKE_PREFIX.test(key) && !RECORDS.has(key));
  return Object.fromEntries(Object.entries(annotations).filter(([key]) => isSetting(key)));
}
