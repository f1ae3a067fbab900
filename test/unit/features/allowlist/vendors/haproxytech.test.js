import { expect, test } from 'vitest';
import { admitUnder, expectOutputs } from './dialect.js';

const CONTROLLER = 'haproxy.org/ingress-controller';
const OUTPUT = 'haproxy.org/allow-list';

test("writes its key, whatever follows the controller's name", () => {
  expectOutputs(admitUnder(CONTROLLER), OUTPUT);
  expectOutputs(admitUnder(`${CONTROLLER}/inner`), OUTPUT);
  expect(admitUnder(`${CONTROLLER}-fork`).refused).toContain('unknown controller');
});

test.each(['haproxy.com/allow-list', 'ingress.kubernetes.io/allow-list', 'allow-list'])('also fills %s', (key) => {
  expectOutputs(admitUnder(CONTROLLER, { annotations: { [key]: '' } }), OUTPUT, key);
});

test('refuses a default backend', () => {
  const spec = { defaultBackend: { service: { name: 'web', port: { number: 80 } } } };
  expect(admitUnder(CONTROLLER, { spec }).refused).toContain('spec.defaultBackend');
});
