// HAProxy Technologies' controller. It drops any prefix before it looks an annotation up.
import { ANNOTATION } from '../../../core/keys.ts';
import { annotation, byAge, describe, keyOf, refOf } from '../../../core/metadata.ts';
import { blocker, type Problem } from '../../../core/problem.ts';
import type { Index, View } from '../../../core/view.ts';
import { classNameOf } from '../../../exposure/ingress-class.ts';
import { Ingress, IngressClass } from '../../../kinds/index.ts';
import { managedKeysOf, writeCheck, type AllowlistContext, type Obstacle, type Vendor } from '../vendor/output.ts';
import { addressHeaders, haproxyDialect, haproxyList } from './haproxy.ts';

const OUTPUT = 'haproxy.org/allow-list';

const dialect = haproxyDialect({
  name: 'haproxytech',
  controller: /^haproxy\.org\/ingress-controller(\/|$)/,
  output: OUTPUT,
  // Which of two keys with the same name it keeps is left to chance.
  overruledBy: /(^|\/)allow-list$/,
  fallbacks: [/(^|\/)whitelist$/],
  parse: (text) => (/^patterns\/[-.\w]+$/.test(text) ? 'unknown' : haproxyList(text)),
  bypasses: ({ spec }) => [
    spec?.defaultBackend && {
      message: 'spec.defaultBackend: HAProxy serves it without the list; use a rule for the path /',
    },
  ],
  mayBypass: (ingress, { view }) => [
    passthroughObstacle(ingress, view),
    ...addressHeaders(ingress, /(^|\/)src-ip-header$/),
  ],
});

export const haproxytech: Vendor = {
  clientAddressSetting: "proxy-protocol in the controller's ConfigMap",
  dialects: [dialect],
  checks: [writeCheck({ kind: Ingress, problemsOf: passthroughRefusals })],
};

// In releases from before August 2026, passthrough on one Ingress hides the client's address from all the others. Usher
// cannot see the release, so it refuses whichever of the two is written last, unless their class permits that.

const EFFECT = "over HTTPS in releases of HAProxy's controller from before August 2026";
const REMEDY = `use another class, or with a later release set ${ANNOTATION.sslPassthrough}: allowed on the IngressClass`;

const WITH_PASSTHROUGH: Index<Ingress> = {
  name: 'haproxy-passthrough',
  keysOf: (ingress) => (passesThrough(ingress) ? [''] : []),
};
const WITH_LIST: Index<Ingress> = {
  name: 'haproxy-list',
  keysOf: (ingress) => (managedKeysOf(ingress).includes(OUTPUT) ? [''] : []),
};

function passesThrough({ metadata }: Ingress): boolean {
  return Object.entries(metadata.annotations ?? {}).some(
    ([key, value]) => /(^|\/)ssl-passthrough$/.test(key) && /^(1|t|true|on|enabled)$/i.test(value),
  );
}

function passthroughObstacle(ingress: Ingress, view: View): Obstacle | undefined {
  const [other] = othersInClass(ingress, WITH_PASSTHROUGH, view);
  return other && { message: `ssl-passthrough on ${describe(other)} switches this list off ${EFFECT}; ${REMEDY}` };
}

function passthroughRefusals(ingress: Ingress, context: AllowlistContext): Problem[] {
  if (!passesThrough(ingress)) return [];
  const other = othersInClass(ingress, WITH_LIST, context.view).find(
    (each) => context.governing(each).resolution()?.isPublic === false,
  );
  if (!other) return [];
  return [blocker('CannotProtect', `ssl-passthrough switches the list of ${describe(other)} off ${EFFECT}; ${REMEDY}`)];
}

/** Oldest first. There are none in a class that permits passthrough beside lists. */
function othersInClass(ingress: Ingress, index: Index<Ingress>, view: View): Ingress[] {
  const className = classNameOf(ingress, view);
  if (annotation(view.get(IngressClass, '', className ?? ''), ANNOTATION.sslPassthrough) === 'allowed') return [];
  return view
    .list(Ingress, index, '')
    .filter((each) => keyOf(refOf(each)) !== keyOf(refOf(ingress)) && classNameOf(each, view) === className)
    .sort(byAge);
}
