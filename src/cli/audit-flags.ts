// The flags that only `usher audit` has, and the readers of their values.
import { InvalidArgumentError, Option } from 'commander';
import { CONDITIONS } from '../audit/conclusion.ts';
import type { Via } from '../audit/probe/requests.ts';
import { readEntry, type Cidr, type Url } from '../features/allowlist/index.ts';
import * as value from './values.ts';

export function auditOnlyFlags(): Option[] {
  return [
    new Option('-o, --output <format>', 'the output format').choices(['table', 'json', 'csv', 'html']).default('table'),
    new Option('--only-namespace <names>', 'report only on these namespaces').argParser(value.several(value.dnsLabel)),
    new Option('--url <url>', 'report only on the routes that can answer this URL or host').argParser(url),
    new Option('--ip <address>', 'show which objects admit this address or CIDR, and why').argParser(range),
    new Option('--fail-on <conditions>', `also exit 1 on any of: ${CONDITIONS.join(', ')}`).argParser(
      value.several(value.oneOf(CONDITIONS)),
    ),
    new Option('--probe', 'send one request to each protected HTTP host and path'),
    new Option('--probe-via <host:port>', 'send the requests there, and not to each host')
      .argParser(via)
      .implies({ probe: true }),
    new Option('--probe-rate <number>', 'the most requests in a second').argParser(value.countUpTo(200)).default(20),
    new Option('--probe-timeout <duration>', 'how long all requests together may take')
      .argParser(value.seconds)
      .default(600_000, '10m'),
  ];
}

function range(text: string): Cidr {
  const { cidrs: [cidr] = [], hostBitsSet } = (text.includes('-') ? undefined : readEntry(text.trim())) ?? {};
  if (!cidr) throw new InvalidArgumentError('Use one IPv4 or IPv6 address, or one CIDR.');
  if (hostBitsSet) throw new InvalidArgumentError(`Use the address alone, or ${cidr.text} for its whole network.`);
  return cidr;
}

/** A host alone stands for all of its URLs. With a scheme, no path means `/`, as it does in a browser. */
function url(text: string): Url {
  const hasScheme = text.includes('://');
  const href = hasScheme ? text : `http://${text}`;
  const parsed = URL.canParse(href) ? new URL(href) : undefined;
  const scheme = (['http', 'https'] as const).find((each) => parsed?.protocol === `${each}:`);
  if (!parsed || !scheme || !/^[-\w.]+$|^\[/.test(parsed.hostname))
    throw new InvalidArgumentError('Use a URL such as https://shop.example.com/admin, or a host name.');
  return {
    scheme: hasScheme ? scheme : undefined,
    host: parsed.hostname.replace(/\.$/, ''),
    port: parsed.port ? Number(parsed.port) : undefined,
    path: hasScheme || text.includes('/') ? parsed.pathname : undefined,
  };
}

function via(text: string): Via {
  const [, scheme, bracketed, plain, digits] =
    /^(?:(https?):\/\/)?(?:\[([\da-f:.]+)\]|([-\w.]+)):(\d+)$/i.exec(text) ?? [];
  const [host, port] = [bracketed ?? plain, Number(digits)];
  if (host === undefined || port < 1 || port > 65_535)
    throw new InvalidArgumentError('Use host:port, with http:// or https:// before it to choose the protocol.');
  const usual = port === 443 ? 'https' : port === 80 ? 'http' : undefined;
  const protocol = scheme?.toLowerCase() ?? usual;
  return { host, port, tls: protocol === undefined ? undefined : protocol === 'https' };
}
