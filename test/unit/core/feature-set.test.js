import { expect, test } from 'vitest';
import { FeatureSet } from '../../../src/core/feature-set.ts';
import { Scheme } from '../../../src/core/kind.ts';
import { annotation, withAnnotations } from '../../../src/core/metadata.ts';
import { unchanged } from '../../../src/core/plan.ts';
import { blocker, warning } from '../../../src/core/problem.ts';
import { ConfigMap, Ingress, Pod } from '../../../src/kinds/index.ts';
import { ingress, service } from '../../support/objects.js';

const setOf = (...features) =>
  new FeatureSet(
    features.map((feature) => ({ resources: [], controllers: [], admission: [], ...feature })),
    new Scheme([]),
  );
const rule = (parts) => ({ admission: [{ kind: Ingress, webhooks: [], ...parts }] });
const append = (letter) => (object) =>
  unchanged(withAnnotations(object, { trail: (annotation(object, 'trail') ?? '') + letter }));
const withBad = (bad) => ingress({ annotations: { bad } });
const refuseBad = (object) => unchanged(object, blocker('InvalidRange', annotation(object, 'bad')));
const messagesOf = ({ refusals, warnings }) => [refusals, warnings].map((all) => all.map(({ message }) => message));

test("the steps for a kind run in the features' order, each on the last one's result", () => {
  const features = setOf(rule({ step: append('a') }), rule({}), rule({ step: append('b') }));
  expect(annotation(features.admit(ingress(), {}).object, 'trail')).toBe('ab');
});

test('the step for other kinds runs only on those that have no step of their own', () => {
  const features = setOf(rule({ step: append('a') }), { admitOtherKinds: append('z') });
  const namesake = { ...ingress(), apiVersion: 'networking.internal.knative.dev/v1alpha1' };
  const trails = [ingress(), service(), namesake].map((each) => annotation(features.admit(each, {}).object, 'trail'));
  expect(trails).toEqual(['a', 'z', 'z']);
});

test.each([
  ['a create', undefined, [['x'], []]],
  ['an update that brings another problem', withBad('y'), [['x'], []]],
  ['an update of an object that had the problem already', withBad('x'), [[], ['x']]],
])('only the write that introduces a problem is refused: %s', (_, previous, expected) => {
  const verdict = setOf(rule({ step: refuseBad })).admit(withBad('x'), { admission: { previous } });
  expect(messagesOf(verdict)).toEqual(expected);
});

test('a rule that never refuses turns refusals into warnings', () => {
  const verdict = setOf(rule({ step: refuseBad, neverRefuses: true })).admit(withBad('x'), {});
  expect(messagesOf(verdict)).toEqual([[], ['x']]);
});

test('only the children that must be stored first are prerequisites', () => {
  const children = [undefined, 'first', 'last'].map((order) => ({ action: 'create', after: service(), order }));
  const features = setOf(rule({ step: (object) => ({ object, children, problems: [] }) }));
  expect(features.admit(ingress(), {}).prerequisites).toEqual([children[1]]);
});

test('a deletion is previewed by the rules for the deleted object', () => {
  const preview = ({ before, after }) => [warning('ListsChanged', `${before.kind} to ${after?.kind}`)];
  const problems = setOf(rule({ preview })).preview(undefined, { admission: { previous: ingress() } });
  expect(problems.map(({ message }) => message)).toEqual(['Ingress to undefined']);
});

test('a kind that one feature watches whole gets no second watch', () => {
  const selectors = [{ name: 'a' }, { name: 'b' }];
  const narrow = { resources: [Pod, ConfigMap].map((kind) => ({ kind, selectors })) };
  const whole = { resources: [{ kind: Pod }] };
  const watches = setOf(narrow, whole, whole).watches.map(({ kind, selector }) => [kind.kind, selector.name]);
  expect(watches).toEqual([
    ['Pod', undefined],
    ['ConfigMap', 'a'],
    ['ConfigMap', 'b'],
  ]);
});
