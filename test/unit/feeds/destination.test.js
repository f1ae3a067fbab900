// Only the pure functions are asked about these addresses. Nothing here opens a connection.
import { expect, test } from 'vitest';
import { checkAddresses, firstUrl, proxyFor, redirectedUrl } from '../../../src/feeds/destination.ts';

test.for([
  '169.254.0.1',
  '169.254.255.255.',
  '0xa9fe0001',
  '2851995649',
  '0251.0376.0.1',
  '169.254.1',
  '[fe80::1]',
  '[FEBF::1]',
  '[::ffff:169.254.0.1]',
  '[::169.254.0.1]',
  '[64:ff9b::169.254.0.1]',
])('the host %s is link-local', (host) => {
  expect(() => firstUrl(`https://${host}/`)).toThrow(/link-local/);
  expect(() => redirectedUrl(new URL('https://example.com'), `//${host}/`)).toThrow(/another host/);
  expect(() => proxyFor(new URL('https://example.com'), { HTTPS_PROXY: host })).toThrow(/link-local/);
});

test.for(['169.253.255.255', '169.255.0.0', '10.0.0.1', '127.0.0.1', '[fec0::1]', '[::1]', 'fe80.example.com'])(
  'the host %s is not',
  (host) => {
    expect(firstUrl(`https://${host}/`).host).toBe(host);
  },
);

test('a name is refused if any of its addresses is link-local', () => {
  expect(() => checkAddresses(['192.0.2.1', '2001:db8::1'])).not.toThrow();
  for (const address of ['169.254.0.1', 'fe80::1%eth0', '::ffff:169.254.0.1'])
    expect(() => checkAddresses(['192.0.2.1', address])).toThrow(/link-local/);
});

test.for(['http://example.com', 'file:///etc/hosts', 'example.com', ''])('%j is not a feed URL', (url) => {
  expect(() => firstUrl(url)).toThrow(/begins with https/);
});

test('a redirect keeps the scheme, the host and the port', () => {
  const from = new URL('https://example.com/a/b');
  expect(redirectedUrl(from, 'c?d').href).toBe('https://example.com/a/c?d');
  expect(redirectedUrl(from, 'https://EXAMPLE.com:443/c').href).toBe('https://example.com/c');
  for (const location of [
    'http://example.com/',
    '//example.com:8443',
    '//www.example.com',
    '//example.com@example.org',
  ])
    expect(() => redirectedUrl(from, location)).toThrow(/another host/);
  for (const location of [undefined, 'https://']) expect(() => redirectedUrl(from, location)).toThrow(/not to a valid/);
});

test.for([
  ['api.example.com', '', true],
  ['api.example.com', '*', false],
  ['api.example.com', 'example.org, Example.com', false],
  ['api.example.com', '.example.com', false],
  ['api.example.com', '*.example.com', false],
  ['api.example.com', 'api.example.com:443', false],
  ['api.example.com', 'api.example.com:8443', true],
  ['example.com', '.example.com', true],
  ['badexample.com', 'example.com', true],
  ['10.1.2.3', '10.0.0.0/8', false],
  ['11.1.2.3', '10.0.0.0/8,2.3', true],
  ['[2001:db8::1]', '2001:db8::1', false],
  ['[2001:db8::1]', '[2001:db8::1]:443', false],
])('%s with NO_PROXY=%s uses the proxy: %s', ([host, no_proxy, isProxied]) => {
  const proxy = proxyFor(new URL(`https://${host}`), { https_proxy: 'proxy.test:3128', no_proxy });
  expect(proxy?.href).toBe(isProxied ? 'http://proxy.test:3128/' : undefined);
});

test('a proxy that cannot be used is an error, and not a way around it', () => {
  expect(() => proxyFor(new URL('https://example.com'), { HTTPS_PROXY: 'socks5://proxy.test' })).toThrow(/HTTPS_PROXY/);
});
