// Notes on the names in a request that do not mean what a reader would think.
import { cached } from '../../../core/cached.ts';
import type { Context } from '../../../core/context.ts';
import type { Evaluation } from '../sources/evaluate.ts';
import { readyOf } from '../sources/feeds.ts';
import { findFeed, findProvider, providersFor, type Origin } from '../sources/lookup.ts';
import type { Resolution } from '../sources/providers.ts';

/** Every provider and feed that the request names, also through an include or as an exception. */
const originsIn = cached((request: Evaluation): Origin[] => {
  const all = new Set([request]);
  for (const { steps } of all) for (const { named, isExpired } of steps) if (named && !isExpired) all.add(named);
  return [...all].slice(1).map(({ origin }) => origin);
});

export function sourceNotes({ evaluation }: Resolution, context: Context): string[] {
  return originsIn(evaluation).flatMap(
    (origin) => (origin.kind === 'AddressFeed' ? failing(origin, context) : hiding(origin, context)) ?? [],
  );
}

function failing({ name, place }: Origin, context: Context): string | undefined {
  const feed = findFeed(name, context);
  const ready = feed && readyOf(feed);
  if (ready?.status !== 'False') return undefined;
  return `${place} fails, so its last good list applies${ready.message ? `: ${ready.message}` : ''}`;
}

function hiding({ name, place, configMap }: Origin, context: Context): string | undefined {
  if (configMap?.startsWith(`${context.config.namespace}/`)) return undefined;
  const hidden = findProvider(name, providersFor('', context)) ? 'provider' : findFeed(name, context) && 'AddressFeed';
  return hidden && `${place} is the namespace's own, and hides the cluster-wide ${hidden} of that name`;
}
