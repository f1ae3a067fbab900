// Contour takes its list from `ipAllowPolicy`: on the virtual host of a root HTTPProxy, and on each route of an included
// one. A route's own allow or deny policy replaces the virtual host's, so a list holds only if all that it includes keeps to it.
import { HTTPProxy } from '../../../../kinds/index.ts';
import { writeCheck, type Vendor } from '../../vendor/output.ts';
import { accessOf, routingOf } from './in-force.ts';
import { enforcementOf, exposesAnswers, overridesIncluding } from './obstacles.ts';
import { hostOutput, routesOutput } from './outputs.ts';

export const contour: Vendor = {
  clientAddressSetting: "network.num-trusted-hops in Contour's configuration",
  targets: [{ kind: HTTPProxy, outputs: [hostOutput, routesOutput], enforcementOf, accessOf, routingOf }],
  checks: [overridesIncluding, exposesAnswers].map((problemsOf) => writeCheck({ kind: HTTPProxy, problemsOf })),
};
