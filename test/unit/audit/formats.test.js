import { describe, expect, test } from 'vitest';
import { CHROMIUM, openPage } from '../../../scripts/chromium.js';
import { csv } from '../../../src/audit/csv.ts';
import { pageData } from '../../../src/audit/html/data.ts';
import { page } from '../../../src/audit/html/page.ts';
import { json } from '../../../src/audit/json.ts';
import { auditObjects } from '../../../src/audit/report.ts';
import { table } from '../../../src/audit/table.ts';
import { asking, NGINX } from '../../support/allowlist.js';
import { MemoryCluster, OFFICE, VPN } from '../../support/memory-cluster.js';
import { ingress, providers } from '../../support/objects.js';

const heading = { time: '2026-01-01T00:00:00.000Z', cluster: 'https://cluster.test', notChecked: ['routes.a.test'] };
const MARKUP = '</script><img src=x onerror=alert(1)><!--';

function audited(...objects) {
  const cluster = new MemoryCluster(objects);
  cluster.reconcile();
  return { all: [...auditObjects(cluster.view.all(), cluster.context)], context: cluster.context };
}
const rowsOf = (...objects) => audited(...objects).all.map(({ row }) => row);

/** Lines of cells, by RFC 4180. */
function readCsv(pieces) {
  const cells = (line) => [...line.matchAll(/(?:^|,)(?:"((?:[^"]|"")*)"|([^,"]*))/g)];
  const lines = [...pieces].join('').trimEnd().split('\r\n');
  return lines.map((line) => cells(line).map(([, quoted, plain]) => quoted?.replaceAll('""', '"') ?? plain));
}

test('CSV has a line for each object, and for each kind that was not checked', () => {
  expect([...csv(heading, rowsOf(asking('office, vpn', { namespace: 'shop' })), false)]).toEqual([
    'namespace,kind,name,state,hosts,providers,entries,addresses,notes,time,cluster,paths\r\n',
    `shop,Ingress,web,protected,web.shop.test,"office, vpn",2,${OFFICE} ${VPN},,${heading.time},${heading.cluster},"web.shop.test /: protected (office, vpn) ${OFFICE} ${VPN}"\r\n`,
    `,routes.a.test,,not-checked,,,,,the auditor may not list this kind,${heading.time},${heading.cluster},\r\n`,
  ]);
});

test.each([
  ['=HYPERLINK("x","y")', `'=HYPERLINK("x","y")`],
  [' +1', `' +1`],
  ['-1', `'-1`],
  ['@SUM(A1)', `'@SUM(A1)`],
  ['a;=1', `a;'=1`],
  ['a\r\n=1,\x1b[2J\u202e', 'a\\u000d\\n=1,\\u001b[2J\\u202e'],
  [MARKUP, MARKUP],
])('%j stays text in a name, a host and a request', (text, cell) => {
  const rows = rowsOf(asking(text, { namespace: 'shop', name: text, host: text }));
  const [titles, line, ...rest] = readCsv(csv({ ...heading, notChecked: [] }, rows, false));
  expect([line[2], line[4], line.length, rest]).toEqual([cell, cell, titles.length, []]);
  expect(table(rows, false)).toMatch(/^[ -~]+\n[ -~]+\n$/);
  expect(JSON.parse([...json(heading, rows)].join(''))).toEqual({ ...heading, objects: rows });
});

test('JSON with no objects is valid', () => {
  expect(JSON.parse([...json(heading, [])].join('')).objects).toEqual([]);
});

test('the page credits included and local providers, and none that is kept out', () => {
  const { all, context } = audited(
    providers({ office: OFFICE, vpn: VPN, staff: 'include office, include vpn', _revoked: VPN }),
    providers({ office: '10.0.0.0/8' }, 'blog'),
    asking('office, 10.9.9.9', { namespace: 'blog' }),
    asking('staff', { namespace: 'shop', name: 'a' }),
    ingress({ namespace: 'shop', name: 'b', annotations: { [NGINX]: OFFICE } }),
    ingress({ namespace: 'shop', name: 'c' }),
  );
  expect(pageData(heading, all, context).rows.map(({ paths }) => paths[0].sources)).toEqual([
    ['office (of blog)', 'Literal addresses'],
    ['staff', 'office'],
    ['Hand-written entries'],
    ['Everyone'],
  ]);
});

describe('the page', () => {
  const { all, context } = audited(
    ...Array.from({ length: 300 }, (_, i) => asking(i < 2 ? 'vpn' : 'office', { namespace: 'a', name: `site-${i}` })),
    ingress({ namespace: 'b', name: MARKUP, host: MARKUP }),
    asking('office', { namespace: 'c', name: 'broken', className: 'f5' }),
  );
  const html = page(heading, all, context);
  const shown = async (fragment) =>
    (await openPage(html, ['--dump-dom'], fragment)).replace(/<script[^]*?<\/script>/g, '');
  const namesIn = (dom) => [...dom.matchAll(/<td><b>(.*?)<\/b>/g)].map(([, name]) => name);

  test('refers to nothing outside itself, and holds no markup from the cluster', () => {
    expect(html).toContain(`content="default-src 'none';`);
    expect(html).not.toMatch(/<img|<link|<!--| (src|href)="|url\(/);
  });

  test.skipIf(!CHROMIUM)('opens on what is wrong and what is public, a hundred rows at a time', async () => {
    const dom = await shown();
    const names = namesIn(dom);
    expect(names.slice(0, 3)).toEqual(['broken', MARKUP.replaceAll('<', '&lt;').replaceAll('>', '&gt;'), 'site-0']);
    expect(names).toHaveLength(100);
    expect(dom).toMatch(/<h3>site-0.a.test<\/h3><\/td><\/tr><tr class="protected"><td><code>\/<\/code>/);
    expect(dom).toContain('may not list them: routes.a.test');
  });

  test.skipIf(!CHROMIUM)('can be filtered', async () => {
    expect(namesIn(await shown('#source=vpn&text=SITE-1'))).toEqual(['site-1']);
  });
});
