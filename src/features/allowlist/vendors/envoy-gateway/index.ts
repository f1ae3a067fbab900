import { CustomResourceDefinition, ReferenceGrant } from '../../../../kinds/index.ts';
import type { Vendor } from '../../vendor/output.ts';
import { CRD_NAME } from './attachment.ts';
import { checks } from './later-writes.ts';
import { gateway } from './route.ts';
import { usersSecurityPolicy } from './security-policy.ts';
import { tcpRouteTarget } from './tcp-route.ts';

export const envoyGateway: Vendor = {
  clientAddressSetting: 'clientIPDetection.xForwardedFor.trustedCIDRs in a ClientTrafficPolicy',

  gateway,
  targets: [usersSecurityPolicy, tcpRouteTarget],
  reads: [ReferenceGrant],
  readsByName: [{ kind: CustomResourceDefinition, name: CRD_NAME }],
  checks,
};
