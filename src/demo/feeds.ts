import type { Condition } from '../kinds/index.ts';
import { ingress, NGINX_LIST } from './allowlists.ts';
import type { Narrator } from './narrator.ts';
import type { Manifest } from './sandbox/api.ts';

export async function feeds(narrator: Narrator): Promise<void> {
  const publish = (body: string): string => narrator.feedServer.serve('meta', body);
  narrator.scene("A vendor's ranges keep themselves current");
  narrator.say('A server on loopback publishes {"hooks": ["127.0.0.2"]}. Create an AddressFeed "vendor" for it.');
  const feed = await narrator.apply(`
    apiVersion: kube-usher.io/v1alpha1
    kind: AddressFeed
    metadata: { name: vendor }
    spec: { url: '${publish('{"hooks": ["127.0.0.2"]}')}', select: ['$.hooks[*]'], interval: 5s }`);
  await narrator.waitForObject(feed, (stored) => readiness(stored, 'True'));
  await narrator.kubectl('get', 'addressfeeds');

  narrator.say('Create an Ingress with kube-usher.io/allow: vendor.');
  await narrator.createSite('hooks');
  const hooks = await narrator.apply(ingress('hooks', 'nginx', { 'kube-usher.io/allow': 'vendor' }));
  narrator.showAnnotation(hooks, NGINX_LIST);
  await narrator.probe('hooks.test', { '127.0.0.2': 200, '127.0.0.4': 403 });

  narrator.say('The vendor moves to 127.0.0.4. Nobody edits anything in the cluster.');
  publish('{"hooks": ["127.0.0.4"]}');
  await narrator.awaitAnnotation(hooks, NGINX_LIST, '127.0.0.4/32');
  await narrator.probe('hooks.test', { '127.0.0.2': 403, '127.0.0.4': 200 });

  narrator.say('By mistake, the vendor publishes 0.0.0.0/0.');
  publish('{"hooks": ["0.0.0.0/0"]}');
  const { reason, message } = await narrator.waitForObject(feed, (stored) => readiness(stored, 'False'));
  narrator.show(`${reason ?? ''}: ${message ?? ''}`);
  await narrator.probe('hooks.test', { '127.0.0.2': 403, '127.0.0.4': 200 });
  publish('{"hooks": ["127.0.0.4"]}');
}

/** The feed's Ready condition, if it has this status. */
function readiness(feed: Manifest, wanted: string): Condition | undefined {
  const { conditions } = (feed.status ?? {}) as { conditions?: Condition[] };
  return conditions?.find(({ type, status }) => type === 'Ready' && status === wanted);
}
