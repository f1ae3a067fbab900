import { expect, test } from 'vitest';
import { service } from '../../../../support/objects.js';
import { admitUnder, expectOutputs } from './dialect.js';

const CONTROLLER = 'haproxy-ingress.github.io/controller';
const OUTPUT = 'haproxy-ingress.github.io/allowlist-source-range';

test.each([CONTROLLER, `${CONTROLLER}/inner`])('writes its key for %s', (controller) => {
  expectOutputs(admitUnder(controller), OUTPUT);
});

test.each([OUTPUT, 'ingress.kubernetes.io/allowlist-source-range'])('refuses a backend with %s', (key) => {
  const beside = (name) =>
    admitUnder(CONTROLLER, {}, [service({ name, namespace: 'shop', annotations: { [key]: '' } })]);
  expect(beside('web').refused).toContain(`${key} on Service shop/web`);
  expect(beside('unrelated').refused).toBeUndefined();
});
