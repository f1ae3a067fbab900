import { expect, test } from 'vitest';
import { DIALECT, LEGACY } from '../../../../support/allowlist.js';
import { ingressClass } from '../../../../support/objects.js';
import { admitUnder, expectOutputs } from './dialect.js';

const controller = 'example.com/old';

test('is used only where it is named', () => {
  const named = ingressClass({ name: 'edge', controller, annotations: { [DIALECT]: 'legacy' } });
  expectOutputs(admitUnder(controller, {}, [named]), LEGACY);
  expect(admitUnder(controller).refused).toContain('CannotProtect');
});
