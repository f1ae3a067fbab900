import type { Narrator } from './narrator.ts';

export async function appConfigs(narrator: Narrator): Promise<void> {
  narrator.scene('Services from an app config');
  narrator.say('Apply a config with two services, of which "db" admits only "front".');
  const config = await narrator.apply(`
    apiVersion: appconfigmgr.cft.dev/v1alpha1
    kind: AppEnvConfigTemplateV2
    metadata: { name: blog, namespace: blog }
    spec:
      services:
        - { name: front, deploymentApp: front, deploymentPort: 8080, servicePort: 80 }
        - { name: db, deploymentApp: db, deploymentPort: 5432, servicePort: 5432, allowedClients: [{ name: front }] }`);
  await narrator.waitForObject(
    config,
    ({ status }) => (status as { conditions?: { status: string }[] } | undefined)?.conditions?.[0]?.status === 'True',
  );
  await narrator.kubectl('get', 'appenvconfigtemplatev2s,services,networkpolicies', '--namespace=blog');
}
