import { expect, test } from 'vitest';
import { checkKeys } from '../../../src/core/unknown-keys.ts';
import { service } from '../../support/objects.js';

const ALLOW = 'did you mean the annotation kube-usher.io/allow?';

test.each([
  ['annotations', 'kube-usher.io/alow', ALLOW],
  ...['alolw', 'aloww', 'alw', 'ips'].map((name) => ['annotations', `kube-usher.io/${name}`, ALLOW]),
  ['annotations', 'kube-usher.io/allow-list', ALLOW],
  ['annotations', 'kube-usher.io/targetPort', 'the annotation kube-usher.io/target-port?'],
  ['annotations', 'kube-usher.io/private', 'the label kube-usher.io/private?'],
  ['annotations', 'kube-usher.io/allowed-ips', ALLOW],
  ['annotations', 'kube-usher.io/hots', 'the annotation kube-usher.io/host?'],
  ['labels', 'kube-usher.io/allow', ALLOW],
  ...['usher.io', 'kubeusher.io', 'kube-usher', 'kube-usher.com', 'kube-uhser.io', 'Kube-Usher.io'].map((prefix) => [
    'annotations',
    `${prefix}/allow`,
    ALLOW,
  ]),
  ...['block', 'deny', 'disallow', 'no-allow', 'blocklist'].map((name) => [
    'annotations',
    `kube-usher.io/${name}`,
    '_revoked',
  ]),
  ['annotations', 'kube-usher.io/owner', 'remove it'],
])('among the %s, %s gets the remedy %s', (place, key, remedy) => {
  const { problems } = checkKeys(service({ [place]: { [key]: 'x' } }));
  expect(problems).toMatchObject([{ reason: 'UnknownKey', message: expect.stringContaining(remedy) }]);
  expect('blocks' in problems[0]).toBe(!/targetPort|owner/.test(key));
  expect(problems[0].message.includes('did you mean')).toBe(remedy.endsWith('?'));
});

test("known keys and other people's are not reported", () => {
  const others = ['example.com/alow', 'pusher.com/allow', 'kube-vip.io/allow', 'kube-router.io/allow', 'usher'];
  const annotations = Object.fromEntries(
    ['kube-usher.io/allow', 'kube-usher.io/managed-keys', ...others].map((key) => [key, '']),
  );
  expect(checkKeys(service({ annotations, labels: { 'kube-usher.io/expose': 'true' } })).problems).toEqual([]);
});

test.each(['app.usher.com/path', 'usher.dev/backdrop', 'kube-user.io/allowed-groups'])('%s is not refused', (key) => {
  const { problems } = checkKeys(service({ annotations: { [key]: 'x' } }));
  expect(problems.filter((problem) => 'blocks' in problem)).toEqual([]);
});
