import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../../../src/cli/listen.ts';
import { visit } from '../../../src/demo/sandbox/http.ts';
import { Metrics } from '../../../src/telemetry/metrics.ts';
import { metricsServer, probeServer } from '../../../src/telemetry/servers.ts';

async function serving(server) {
  onTestFinished(await listen(server, { host: '127.0.0.1', port: 0 }, '--address'));
  return (path) => visit(server.address().port, { path });
}

test('an unready process is alive, and says why it is unready', async () => {
  let reason = 'the caches are not synced';
  const get = await serving(probeServer(() => reason));
  expect((await get('/healthz')).status).toBe(200);
  expect(await get('/readyz?verbose')).toEqual({ status: 503, body: `${reason}\n` });
  reason = undefined;
  expect((await get('/readyz')).status).toBe(200);
  expect(await get('/constructor')).toEqual({ status: 404, body: 'try /healthz or /readyz\n' });
});

test('a sampler that throws fails the scrape and not the process', async () => {
  const metrics = new Metrics();
  const get = await serving(metricsServer(metrics));
  const remove = metrics.onScrape(() => JSON.parse(''));
  expect((await get('/metrics')).status).toBe(500);
  remove();
  expect((await get('/metrics')).body).toMatch(/^process_resident_memory_bytes \d+$/m);
});
