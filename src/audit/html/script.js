// Runs in the browser, on a `PageData`. It draws a page of results at a time, so its speed does not depend on their number.
const data = JSON.parse(document.getElementById('data').textContent);
const GROUPS = { wrong: 'Need attention', public: 'Public, or partly', unproven: 'Not proven', protected: 'Protected' };
const byId = (id) => document.getElementById(id);
const form = byId('filters');
const filters = form.elements;
const number = (value) => value.toLocaleString('en');
const counted = (count, noun) => number(count) + ' ' + noun + (count === 1 ? '' : 's');
const NO_HOST = 'Ports and policies';
const hostsOf = (path) =>
  path.hosts.length > 0 ? path.hosts.map((host) => (host === '*' ? 'any host' : host)) : [NO_HOST];

// The most urgent objects come first. Within a group they keep their order by namespace and name.
const rows = Object.keys(GROUPS).flatMap((group) => data.rows.filter((row) => row.group === group));
// One line for each path at each of its hosts.
const lines = rows.flatMap((row) => row.paths.flatMap((path) => hostsOf(path).map((host) => ({ row, path, host }))));

function textOf({ row, path, host }) {
  const words = [host + (path.path ?? ''), row.namespace + '/' + row.name, row.kind, row.state, path.state];
  return [...words, path.probe, path.admits, ...path.sources, ...row.notes].join(' ').toLowerCase();
}

/** A host has the place of its most urgent object. Its lines are in the order of their paths. */
function byHost(shown) {
  const hosts = new Map();
  for (const line of shown) {
    if (!hosts.has(line.host)) hosts.set(line.host, []);
    hosts.get(line.host).push(line);
  }
  const byPath = (a, b) => (a.path.path ?? '').localeCompare(b.path.path ?? '');
  return [...hosts.values()].flatMap((own) => own.sort(byPath).map((line, i) => ({ ...line, isFirst: i === 0 })));
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function button(className, onClick, ...children) {
  return Object.assign(element('button', className, ...children), { type: 'button', onclick: onClick });
}

/** Appends the first few items, and a button that appends the next. */
function appendPaged(parent, items, size, draw, wrap = (node) => node) {
  parent.append(...items.slice(0, size).map(draw));
  const rest = items.slice(size);
  if (rest.length === 0) return parent;
  const showMore = () => {
    more.remove();
    appendPaged(parent, rest, Math.max(size, 100), draw, wrap);
  };
  const more = wrap(button('more', showMore, number(rest.length) + ' more'));
  parent.append(more);
  return parent;
}

function toggleFilter(name, value) {
  filters[name].value = filters[name].value === value ? '' : value;
  form.oninput();
}

function sourceButton(source) {
  return button(source === 'Everyone' ? 'chip public' : 'chip', () => toggleFilter('source', source), source);
}

function wholeRow(node) {
  return element('tr', '', Object.assign(element('td', '', node), { colSpan: 4 }));
}

function toneOf({ row, path }) {
  if (row.state === 'partial' && row.group === 'public') return path.state;
  return row.group;
}

function drawLine(line) {
  const { row, path, host, isFirst } = line;
  const state = element('td', '', element('span', 'badge', path.state));
  if (path.probe) state.append(element('small', '', 'probe: ' + path.probe));
  const access = element('td', '', appendPaged(element('div'), path.sources, 6, sourceButton));
  if (path.entries > 0) {
    const title = element('summary', '', counted(path.entries, 'range'));
    access.append(element('details', '', title, element('code', '', data.lists[path.list])));
  } else if (path.sources.length === 0) access.append('Nobody');
  if (path.admits) access.append(element('p', '', 'Admits ' + data.ip + '? ' + path.admits));
  // An object's notes go with the first of its paths that is in the worst state.
  const noted = row.paths.find((each) => each.state !== 'protected') ?? row.paths[0];
  access.append(...(path === noted ? row.notes : (path.notes ?? [])).map((note) => element('p', 'note', note)));
  const name = element('td', '', element('b', '', row.name), element('small', '', row.kind + ' in ' + row.namespace));
  const drawn = document.createDocumentFragment();
  if (isFirst) drawn.append(Object.assign(wholeRow(element('h3', '', host)), { className: 'group' }));
  drawn.append(element('tr', toneOf(line), element('td', '', element('code', '', path.path)), state, name, access));
  return drawn;
}

function drawReach(shown) {
  const reach = new Map([['Everyone', new Set()]]);
  for (const { row, path, host } of shown) {
    const subject = row.kind + ' ' + row.namespace + '/' + row.name;
    const place = host === NO_HOST ? subject : host + (path.path ?? '/').replace(/^\/$/, '').replace(/^[=~]/, ' $&');
    for (const source of path.sources) {
      if (!reach.has(source)) reach.set(source, new Set());
      reach.get(source).add(place);
    }
  }
  const [everyone, ...others] = reach;
  others.sort((a, b) => b[1].size - a[1].size);
  const wanted = ([source, places]) => places.size > 0 && [source, ''].includes(filters.source.value);
  const card = ([source, places]) => {
    const title = element('h3', '', sourceButton(source), element('small', '', number(places.size)));
    const list = appendPaged(element('div'), [...places].sort(), 5, (place) => element('div', 'host', place));
    return element('article', '', title, list);
  };
  byId('reach').replaceChildren();
  appendPaged(byId('reach'), [everyone, ...others].filter(wanted), 20, card);
}

function objectsIn(some) {
  return new Set(some.map(({ row }) => row)).size;
}

function drawTiles(matching) {
  const tiles = Object.entries(GROUPS).flatMap(([group, title]) => {
    if (group === 'unproven' && !rows.some((row) => row.group === group)) return [];
    const count = objectsIn(matching.filter(({ row }) => row.group === group));
    const onClick = () => toggleFilter('group', group);
    const tile = button('tile ' + (count > 0 ? group : ''), onClick, element('b', '', number(count)), title);
    tile.setAttribute('aria-pressed', filters.group.value === group);
    return tile;
  });
  byId('tiles').replaceChildren(...tiles);
}

function draw() {
  const words = filters.text.value.toLowerCase().split(' ');
  const [namespace, source, group] = [filters.namespace.value, filters.source.value, filters.group.value];
  const matching = lines.filter(
    (line) =>
      (!namespace || line.row.namespace === namespace) &&
      (!source || line.path.sources.includes(source)) &&
      words.every((word) => !word || (line.text ??= textOf(line)).includes(word)),
  );
  const shown = matching.filter(({ row }) => !group || row.group === group);
  drawTiles(matching);
  drawReach(shown);
  byId('count').textContent = number(objectsIn(shown)) + ' of ' + counted(rows.length, 'object');
  byId('objects').replaceChildren(...(shown.length > 0 ? [] : [wholeRow('No exposed object matches.')]));
  appendPaged(byId('objects'), byHost(shown), 100, drawLine, wholeRow);
}

const addOptions = (select, values) => {
  for (const value of [...new Set(values)].sort()) select.append(new Option(value, value));
};
addOptions(
  filters.namespace,
  rows.map((row) => row.namespace),
);
addOptions(
  filters.source,
  lines.flatMap(({ path }) => path.sources),
);
for (const [group, title] of Object.entries(GROUPS)) filters.group.append(new Option(title, group));

const printTime = (time) => time.slice(0, 16).replace('T', ' ') + ' UTC';
byId('about').textContent = [
  'Usher audit of ' + data.cluster,
  printTime(data.time),
  data.now && 'judged as of ' + printTime(data.now),
  data.url && 'only ' + data.url,
  data.onlyNamespaces && 'only ' + data.onlyNamespaces.join(', '),
]
  .filter(Boolean)
  .join(' · ');
byId('not-checked').hidden = data.notChecked.length === 0;
byId('not-checked').textContent = 'Not checked, because the auditor may not list them: ' + data.notChecked.join(', ');

// The address keeps the filters, so that a view can be bookmarked.
for (const [name, value] of new URLSearchParams(location.hash.slice(1))) {
  const filter = filters.namedItem(name);
  if (filter) filter.value = value;
}
form.onsubmit = (event) => event.preventDefault();
form.oninput = () => {
  draw();
  history.replaceState(null, '', '#' + new URLSearchParams([...new FormData(form)].filter(([, value]) => value)));
};
draw();
