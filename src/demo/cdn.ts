import { ingress } from './allowlists.ts';
import type { Narrator } from './narrator.ts';

export const CDN = '127.0.0.9';

export async function cdn(narrator: Narrator): Promise<void> {
  narrator.scene('Behind a CDN, the list goes by the address that it forwards');
  narrator.say(`The CDN connects from ${CDN}. Create an Ingress with allow: office and via: ${CDN}.`);
  const annotations = { 'kube-usher.io/allow': 'office', 'kube-usher.io/via': CDN };
  await narrator.createSite('news');
  await narrator.apply(ingress('news', 'traefik', annotations));
  await narrator.probe('news.test', { [CDN]: 200 }, '/', '127.0.0.2');
  await narrator.probe('news.test', { [CDN]: 403 }, '/', '127.0.0.200');
  narrator.say('Nobody else may connect, whatever address they claim.');
  await narrator.probe('news.test', { '127.0.0.200': 403, '127.0.0.2': 403 }, '/', '127.0.0.2');
}
