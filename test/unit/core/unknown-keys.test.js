import { expect, test } from 'vitest';
import { checkKeys } from '../../../src/core/unknown-keys.ts';
import { service } from '../../support/objects.js';

test.each([
  ['annotations', 'kube-usher.io/alow', 'the annotation kube-usher.io/allow?'],
  ['annotations', 'kube-usher.io/targetPort', 'the annotation kube-usher.io/target-port?'],
  ['annotations', 'kube-usher.io/private', 'the label kube-usher.io/private?'],
  ['labels', 'kube-usher.io/allow', 'the annotation kube-usher.io/allow?'],
])('among the %s, %s suggests %s', (place, key, suggestion) => {
  const { problems } = checkKeys(service({ [place]: { [key]: 'x' } }));
  expect(problems).toEqual([{ reason: 'UnknownKey', message: expect.stringContaining(suggestion) }]);
});

test("known keys and other people's are not reported", () => {
  const annotations = { 'kube-usher.io/allow': '', 'kube-usher.io/managed-keys': '', 'example.com/alow': '' };
  expect(checkKeys(service({ annotations, labels: { 'kube-usher.io/expose': 'true' } })).problems).toEqual([]);
});
