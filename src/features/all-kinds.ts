import type { Kind } from '../core/kind.ts';
import * as kinds from '../kinds/index.ts';

/** Every kind that Usher knows by itself, whichever features are enabled. */
export const ALL_KINDS: readonly Kind[] = Object.values(kinds).filter(
  (each) => typeof each === 'object' && 'plural' in each,
);
