// HAProxy Technologies' controller. It drops any prefix before it looks an annotation up.
import { byAge, describe, keyOf, refOf } from '../../../core/metadata.ts';
import type { Index, View } from '../../../core/view.ts';
import { classNameOf } from '../../../exposure/ingress-class.ts';
import { Ingress } from '../../../kinds/index.ts';
import type { Obstacle, Vendor } from '../vendor/output.ts';
import { haproxyDialect, haproxyList } from './haproxy.ts';

const PASSTHROUGH = /(^|\/)ssl-passthrough$/;

const dialect = haproxyDialect({
  name: 'haproxytech',
  controller: /^haproxy\.org\/ingress-controller(\/|$)/,
  output: 'haproxy.org/allow-list',
  // Which of two keys with the same name it keeps is left to chance.
  overruledBy: /(^|\/)allow-list$/,
  fallbacks: [/(^|\/)whitelist$/],
  parse: (text) => (/^patterns\/[-.\w]+$/.test(text) ? 'unknown' : haproxyList(text)),
  bypasses: ({ spec }) => [
    spec?.defaultBackend && {
      message: 'spec.defaultBackend: HAProxy serves it without the list; use a rule for the path /',
    },
  ],
  mayBypass: (ingress, { view }) => [passthroughBeside(ingress, view)],
});

const WITH_PASSTHROUGH: Index<Ingress> = {
  name: 'haproxy-passthrough',
  keysOf: ({ metadata }) =>
    Object.entries(metadata.annotations ?? {}).some(
      ([key, value]) => PASSTHROUGH.test(key) && /^(1|t|true|on|enabled)$/i.test(value),
    )
      ? ['']
      : [],
};

/** In releases from before August 2026, passthrough on one Ingress hides the client's address from all the others. */
function passthroughBeside(ingress: Ingress, view: View): Obstacle | undefined {
  const className = classNameOf(ingress, view);
  const [other] = view
    .list(Ingress, WITH_PASSTHROUGH, '')
    .filter((each) => keyOf(refOf(each)) !== keyOf(refOf(ingress)) && classNameOf(each, view) === className)
    .sort(byAge);
  const effect = "switches this list off over HTTPS in releases of HAProxy's controller from before August 2026";
  return other && { message: `ssl-passthrough on ${describe(other)} ${effect}; move that Ingress to another class` };
}

export const haproxytech: Vendor = { dialects: [dialect] };
