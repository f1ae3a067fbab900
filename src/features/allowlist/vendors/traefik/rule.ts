// Reads the hosts out of an IngressRoute's rule, such as "Host(`a`) && (Path(`/x`) || Path(`/y`))".

export const ANY_HOST = '*';

const TOKEN = /`[^`]*`|"[^"]*"|\w+|\|\||[()!]/g;

/** What stands between two parentheses: a matcher's arguments, or a part of the rule. */
interface Group {
  holdsHosts: boolean;
  isNegated: boolean;
  /** Whether one of the alternatives that have ended matches hosts that it does not name. */
  isOpen: boolean;
  /** Whether the present alternative is held to named hosts. */
  isBound: boolean;
}

/** The hosts that a rule names, and `ANY_HOST` if it may match others too. */
export function hostsInRule(rule: string): string[] {
  const hosts: string[] = [];
  const outer: Group[] = [];
  let group: Group = { holdsHosts: false, isNegated: false, isOpen: false, isBound: false };
  let [previous, isNegated] = ['', false];
  for (const [token] of rule.matchAll(TOKEN)) {
    if (token === '!') isNegated = true;
    else if (token === '||') group = { ...group, isOpen: matchesOthers(group), isBound: false };
    else if (token === '(') {
      const holdsHosts = /^Host(SNI)?$/.test(previous);
      outer.push(group);
      group = { holdsHosts, isNegated, isOpen: false, isBound: holdsHosts };
      isNegated = false;
    } else if (token === ')') {
      const inner = group;
      group = outer.pop() ?? group;
      group.isBound ||= !inner.isNegated && !matchesOthers(inner);
    } else if (group.holdsHosts) hosts.push(token.slice(1, -1));
    previous = token;
  }
  return matchesOthers(group) ? [...hosts, ANY_HOST] : hosts;
}

function matchesOthers({ isOpen, isBound }: Group): boolean {
  return isOpen || !isBound;
}
