import { expect, test } from 'vitest';
import { admitUnder, expectOutputs } from './dialect.js';

const CONTROLLER = 'apisix.apache.org/apisix-ingress';

test.each([CONTROLLER, `${CONTROLLER}-controller`])('writes its key for %s', (controller) => {
  expectOutputs(admitUnder(controller), 'k8s.apisix.apache.org/allowlist-source-range');
});

test('refuses a blocklist', () => {
  const annotations = { 'k8s.apisix.apache.org/blocklist-source-range': '10.0.0.0/8' };
  expect(admitUnder(CONTROLLER, { annotations }).refused).toContain('blocklist-source-range');
});
