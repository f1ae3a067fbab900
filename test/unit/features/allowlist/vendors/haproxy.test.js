// A real HAProxy is given each dialect's list, and must admit the clients that `audit --ip` says it admits.
import { spawnSync } from 'node:child_process';
import net from 'node:net';
import { text as textOf } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { LOOPBACK } from '../../../../../src/demo/sandbox/ports.ts';
import { Workspace } from '../../../../../src/demo/sandbox/workspace.ts';
import { readEntry } from '../../../../../src/features/allowlist/index.ts';
import { ALLOW } from '../../../../support/allowlist.js';
import { auditRows } from '../../../../support/audit-rows.js';
import { ingress, ingressClass } from '../../../../support/objects.js';
import { Rehearsal } from '../../../../support/rehearsal.js';
import { openShiftRoute } from '../../../../support/vendors.js';

const CLIENTS = ['198.51.100.7', '198.51.100.8', '203.0.113.1', '2001:db8::7', '2001:db8::8', 'fd00::1'];
const [BLOCKED, NEIGHBOUR, STRANGER, ...IPV6] = CLIENTS;
const IPV4 = [BLOCKED, NEIGHBOUR, STRANGER];

const ingressOf = (controller) => (annotations) => [
  ingressClass({ name: 'proxy', controller }),
  ingress({ name: 'web', className: 'proxy', annotations }),
];
const DIALECTS = [
  ['haproxy.org/allow-list', ',', ingressOf('haproxy.org/ingress-controller/haproxy')],
  ['haproxy-ingress.github.io/allowlist-source-range', ',', ingressOf('haproxy-ingress.github.io/controller')],
  ['haproxy.router.openshift.io/ip_allowlist', ' ', (annotations) => [openShiftRoute({ name: 'web', annotations })]],
];

const REQUESTS = [
  [`0.0.0.0/0, ::/0, except ${BLOCKED}`, [NEIGHBOUR, STRANGER, ...IPV6]],
  [`${BLOCKED}, ::/0`, [BLOCKED, ...IPV6]],
  ['::/0, except 2001:db8::7', IPV6.slice(1)],
  ['0.0.0.0/0, ::/0, except 2001:db8::7', [...IPV4, ...IPV6.slice(1)]],
  ['198.51.100.0/24, 2001:db8::8', [BLOCKED, NEIGHBOUR, '2001:db8::8']],
];
const HAND_WRITTEN = [
  [['::/0'], CLIENTS],
  [[BLOCKED, '::/16'], IPV4],
  [
    ['fd00::/8', '::ffff:0:0/96'],
    [...IPV4, 'fd00::1'],
  ],
  [
    ['fd00::/8', '::ffff:198.51.100.0/120'],
    [BLOCKED, NEIGHBOUR, 'fd00::1'],
  ],
];

describe.each(DIALECTS)('%s', (key, separator, make) => {
  const cases = [
    ...REQUESTS.map(([request, admitted]) => [{ [ALLOW]: request }, admitted]),
    ...HAND_WRITTEN.map(([entries, admitted]) => [{ [key]: entries.join(separator) }, admitted]),
  ];
  const settle = (annotations) => {
    const cluster = new Rehearsal().add(...make(annotations));
    const route = cluster.objects.find(({ metadata }) => metadata.name === 'web');
    const rowFor = (client) => auditRows([route], cluster.context(), client && readEntry(client).cidrs[0])[0];
    return { entries: route.metadata.annotations[key].split(separator), rowFor };
  };

  test.for(cases)('the audit of %j admits %j', ([annotations, admitted]) => {
    const { rowFor } = settle(annotations);
    expect(CLIENTS.filter((client) => rowFor(client).admits)).toEqual(admitted);
  });

  test('a list that has all of IPv6 is still public', () => {
    expect(settle({ [ALLOW]: `${BLOCKED}, ::/0` }).rowFor()).toMatchObject({
      state: 'public',
      addresses: [`${BLOCKED}/32`, '::/0'],
    });
  });

  test('HAProxy admits the same clients', async (context) => {
    const isMissing = spawnSync('haproxy', ['-v']).error?.code === 'ENOENT';
    context.skip(isMissing && !process.env.CI, 'haproxy is not on the PATH; .ci/run provides it');
    const workspace = new Workspace();
    context.onTestFinished(() => workspace.close());
    const admits = await startHaproxy(
      workspace,
      cases.map(([annotations]) => settle(annotations).entries),
    );
    for (const [i, [annotations, admitted]] of cases.entries()) {
      const verdicts = await Promise.all(CLIENTS.map((client) => admits(i, client)));
      expect(
        CLIENTS.filter((_, j) => verdicts[j]),
        JSON.stringify(annotations),
      ).toEqual(admitted);
    }
  });
});

/** Serves each list at the path of its position. The PROXY protocol lets a client on loopback have any address. */
async function startHaproxy(workspace, lists) {
  const port = await workspace.port();
  const rules = lists.map((entries, i) => {
    const file = workspace.write(`list-${i}`, `${entries.join('\n')}\n`);
    return `http-request return status 200 if { path /${i} } { src -f ${file} }`;
  });
  const config = `
    global
      maxconn 50
    frontend lists
      mode http
      timeout client 10s
      bind ${LOOPBACK}:${port} accept-proxy
      ${rules.join('\n')}
      http-request deny\n`;
  const args = ['-db', '-f', workspace.write('haproxy.cfg', config)];
  const daemon = workspace.spawn('haproxy', { program: 'haproxy', args, env: { PATH: process.env.PATH } });
  const admits = async (i, client) => {
    const addresses = net.isIPv4(client) ? `TCP4 ${client} ${LOOPBACK}` : `TCP6 ${client} ::1`;
    const socket = net.connect(port, LOOPBACK);
    socket.write(`PROXY ${addresses} 50000 80\r\nGET /${i} HTTP/1.0\r\n\r\n`);
    const [, status] = (await textOf(socket)).split(' ');
    expect(['200', '403']).toContain(status);
    return status === '200';
  };
  await daemon.until('HAProxy to listen', () =>
    admits(0, STRANGER).then(
      () => true,
      () => false,
    ),
  );
  return admits;
}
