// Whether hostile input costs time in line with its length. Work that is quadratic would cost a hundred times as much
// for ten times the text.
import assert from 'node:assert/strict';
import { ingress, providers, service } from '../../test/support/objects.js';
import { interleave, times } from '../rig/rounds.js';
import { Usher } from '../rig/usher.js';

const MIB = 2 ** 20;
const TENTH = 'A tenth';
const LIMIT = 'At the limit';

const repeated = (bytes, piece) => times(Math.floor(bytes / piece(0).length), piece).join('');
const range = (index) => `${100 + (index >> 14)}.${100 + ((index >> 7) % 128)}.${100 + (index % 128)}.0/24,`;
const routed = (key, value) =>
  service({ annotations: { 'kube-usher.io/route': 'istio', [`kube-usher.io/${key}`]: value } });

/** Each makes an object of about that many bytes, and says what Usher must answer. */
const INPUTS = {
  'a review body': {
    limit: 6.9 * MIB,
    make: (bytes) => ({ ...ingress(), padding: times(bytes / 32, () => ({ text: 'x'.repeat(20) })) }),
    answer: /"allowed":true/,
  },
  'a list of ranges': {
    limit: MIB,
    make: (bytes) => providers({ a: repeated(bytes, range) }),
    answer: /"allowed":true/,
  },
  'a list of quotes and spaces': {
    limit: MIB,
    make: (bytes) => providers({ a: `x${repeated(bytes, () => ' "')}x` }),
    answer: /InvalidRange/,
  },
  "a route's gateways": {
    limit: MIB / 4,
    make: (bytes) =>
      routed(
        'gateway',
        repeated(bytes, (index) => `g${100_000 + index},`),
      ),
    answer: /InvalidRoute/,
  },
};

export const inputs = {
  sizes: { full: { cpuSeconds: 0.5 }, quick: { cpuSeconds: 0.1 } },

  async run(rig, { rounds, cpuSeconds }) {
    const usher = new Usher(rig);
    await usher.start();
    const figures = [];
    for (const [name, { limit, make, answer }] of Object.entries(INPUTS)) {
      const objects = { [TENTH]: make(limit / 10), [LIMIT]: make(limit) };
      const turn = (object) => millisecondsEach(usher, rig.webhookPath('/assist'), object, answer, cpuSeconds);
      await interleave(1, objects, turn);
      const samples = await interleave(rounds, objects, turn);
      figures.push({
        measure: `CPU time for ${name}`,
        unit: 'ms',
        samples,
        target: { of: LIMIT, over: TENTH, must: ['≤', 20] },
      });
    }
    return figures;
  },
};

/** Repeats the review until the process's CPU clock, which is coarse, has moved far enough. */
async function millisecondsEach(usher, path, object, answer, cpuSeconds) {
  const request = { uid: 'input', namespace: 'default', object };
  const review = { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request };
  const before = usher.cpuSeconds();
  let count = 0;
  for (; count < 5000 && usher.cpuSeconds() - before < cpuSeconds; count++) {
    assert.match(JSON.stringify(await usher.caller.call('POST', path, review)), answer);
  }
  return (1000 * (usher.cpuSeconds() - before)) / count;
}
