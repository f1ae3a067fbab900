import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test, vi } from 'vitest';
import { watchPlan } from '../../../src/telemetry/watchdog.ts';

test('a slow plan is logged with its subject, even if it throws, and a quick one is not', () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const log = { warn: vi.fn() };
  expect(watchPlan(log, { subject: 'quick' }, () => 7)).toBe(7);
  const slow = () => {
    vi.advanceTimersByTime(300);
    throw new Error('broken');
  };
  expect(() => watchPlan(log, { subject: 'slow' }, slow)).toThrow('broken');
  expect(log.warn.mock.calls.map(([fields]) => fields)).toEqual([{ subject: 'slow', ms: 300 }]);
});

test('when the heap runs out, the last line of the log names what was being planned', () => {
  const contents = `
    import { writeSync } from 'node:fs';
    import { createLogger } from './log.ts';
    import { watchPlan } from './watchdog.ts';
    const [log, kept] = [createLogger('info'), []];
    for (let i = 0; ; i++) {
      watchPlan(log, { subject: 'shop/web-' + i }, () => {
        writeSync(1, 'shop/web-' + i + '\\n');
        kept.push(new Array(500_000).fill(i));
      });
    }`;
  const resolveDir = fileURLToPath(new URL('../../../src/telemetry', import.meta.url));
  const [script] = buildSync({
    stdin: { contents, resolveDir },
    bundle: true,
    platform: 'node',
    write: false,
  }).outputFiles;
  const flags = ['--max-old-space-size=100', '--max-semi-space-size=16', '-'];
  const { stdout, stderr } = spawnSync(process.execPath, flags, { input: script.text, encoding: 'utf8' });

  expect(stderr).toContain('heap out of memory');
  const warnings = stderr.split('\n').filter((line) => line.includes('memory is low'));
  expect(JSON.parse(warnings[0]).subject).not.toBe('shop/web-0');
  expect(JSON.parse(warnings.at(-1)).subject).toBe(stdout.trim().split('\n').at(-1));
});
