import { controllerFor } from '../../children/controller.ts';
import { admissionRule, GENERATE, type Feature } from '../../core/feature.ts';
import { LABEL, SYNTH } from '../../core/keys.ts';
import { GameServer, GameServerSet, Pod, Service } from '../../kinds/index.ts';
import { ROUTE_RESOURCES } from '../routes/index.ts';
import { SDK_SYNTH } from './agones.ts';
import { admitGameServer } from './allocation.ts';
import { gameController } from './game-controller.ts';
import { gameServerController } from './game-server-controller.ts';
import { admitPod, reconcilePod } from './pod.ts';

export { bypassedByHostPort } from './host-ports.ts';

/** A Service and a route for each game-server pod. */
export function podsFeature(): Feature {
  // A label selector has no "or", so each kind has several watches. The last of each finds the objects that lost their
  // id while Usher was down.
  const withId = { labels: { [SYNTH]: true } };
  const exposed = { labels: { [SYNTH]: false, [LABEL.expose]: true } };
  const stillMarkedReady = { labels: { [SYNTH]: false, [LABEL.routeReady]: true } };
  const namedBySdk = { labels: { [SYNTH]: false, [SDK_SYNTH]: true } };
  return {
    resources: [
      ...ROUTE_RESOURCES,
      { kind: Service, verbs: GENERATE },
      { kind: Pod, selectors: [withId, exposed, stillMarkedReady], verbs: ['patch'] },
      { kind: GameServer, selectors: [withId, namedBySdk, stillMarkedReady], verbs: ['patch'] },
      { kind: GameServerSet, selectors: [] },
    ],
    controllers: [controllerFor({ name: 'pod', kind: Pod, step: reconcilePod }), gameController, gameServerController],
    admission: [
      admissionRule({ kind: Pod, webhooks: ['pods'], step: admitPod, neverRefuses: true }),
      admissionRule({ kind: GameServer, webhooks: ['pods'], step: admitGameServer, neverRefuses: true }),
    ],
  };
}
