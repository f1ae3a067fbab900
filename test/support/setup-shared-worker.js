// The files of the project `unit` run one after another in one process. Each leaves it as it found it.
import { afterAll, vi } from 'vitest';
import { DEFAULT_CACHE_BYTES, resizeCache } from '../../src/core/cached.ts';

afterAll(() => {
  vi.restoreAllMocks().useRealTimers().unstubAllEnvs().unstubAllGlobals();
  resizeCache(0);
  resizeCache(DEFAULT_CACHE_BYTES);
});
