import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MemoryView } from '../../../../src/core/memory-view.ts';
import { annotationBytes } from '../../../../src/core/metadata.ts';
import { admit } from '../../../support/config.js';
import { planService } from '../../../../src/features/service.ts';
import { configWith, contextOf } from '../../../support/config.js';
import { planFor, Rehearsal } from '../../../support/rehearsal.js';
import { routeRequests } from '../../../support/route-requests.js';
import { CONFIG, gamePod, mappingsOf, routed } from '../../../support/routing.js';

const LIMIT = 256 * 1024;
// The Gateway API's own patterns, which are the strictest of the four kinds.
const HOST = /^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const PATH = /^\/(?:[-A-Za-z0-9/._~!$&'()*+,;=:@]|%[0-9a-fA-F]{2})*$/;

test('a request gives either InvalidRoute, or a valid route that needs no second write', () => {
  const outcomes = { accepted: 0, rejected: 0 };
  const defaults = configWith();
  const property = fc.property(routeRequests, (asks) => {
    const { object, route, problems: all } = planFor(asks);
    // No Gateway or other backend exists here, and those problems leave the route in place.
    const problems = all.filter(({ reason }) => !['RouteNotAccepted', 'UnknownBackend', 'UnknownKey'].includes(reason));
    const claim = (route ?? object).metadata.annotations['kube-usher.io/claim'];
    outcomes[claim ? 'accepted' : 'rejected']++;
    // The API server drops a warning with a control character.
    const invalid = {
      reason: expect.stringMatching(/^(InvalidRoute|HostNotAllowed)$/),
      message: expect.stringMatching(/^[ -~]{1,400}$/),
    };
    expect(problems).toEqual(claim ? [] : [invalid]);
    if (!claim) return;

    const { hosts, path } = JSON.parse(claim);
    for (const host of hosts) expect(host).toMatch(HOST);
    expect(path).toMatch(PATH);
    expect(path).not.toMatch(/\/\/|\/\.\.?(\/|$)|%2f/i);
    for (const { prefix } of mappingsOf(object)) expect([path, `${path}/`]).toContain(prefix);

    const stored = JSON.parse(JSON.stringify(route ? [object, route] : [object]));
    const again = planService(stored[0], contextOf(new MemoryView(stored), defaults));
    expect(again).toEqual({ object, children: [], problems: all });
  });
  fc.assert(property, { seed: 3, numRuns: 800 });
  expect(Math.min(outcomes.accepted, outcomes.rejected)).toBeGreaterThan(150);
});

function filled(unit, size) {
  let text = unit.includes('#') ? '' : unit.repeat(Math.ceil(size / unit.length));
  for (let i = 0; text.length < size; i++) text += unit.replace('#', i.toString(36));
  return text.slice(0, size);
}

const UNITS = ['a', ' ', '/a', 'a.', 'g#,', 's#=1,', '9', '[', '{id}', '---\n', 'k#: game-mapping-abc\n'];
const KEYS = [
  'ports',
  'timeout',
  'route',
  'host',
  'path',
  'gateway',
  'port',
  'split',
  'target-port',
  'route-annotations',
  'claim',
  CONFIG,
];

const adoptable = { name: 'game-abc', labels: { synth: 'abc' }, spec: { selector: { synth: 'abc' } } };

// Anything quadratic would take minutes at this size, and so run into the test's deadline.
test.each(KEYS)('%s at the size limit ends in objects that fit', (key) => {
  for (const unit of UNITS) {
    // Adoption adds a few annotations, for which the Service needs room.
    const text = filled(unit, LIMIT - (key === CONFIG ? 400 : 100));
    for (const route of ['istio', 'emissary']) {
      const asks = { route, [key]: text };
      const inputs = key === CONFIG ? [routed(asks, adoptable), gamePod('abc')] : [routed(asks), gamePod('abc', asks)];
      for (const input of inputs) {
        const { object, refusals } = admit(input, new Rehearsal().context());
        expect([refusals, annotationBytes(object) <= LIMIT]).toEqual([[], true]);
      }
      const generated = new Rehearsal().add(...inputs).objects.filter(({ kind }) => kind !== 'Pod');
      for (const object of generated) expect(annotationBytes(object)).toBeLessThanOrEqual(LIMIT);
    }
  }
});
