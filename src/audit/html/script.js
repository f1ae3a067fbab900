// Runs in the browser, on a `PageData`. It draws a page of results at a time, so its speed does not depend on their number.
const data = JSON.parse(document.getElementById('data').textContent);
const GROUPS = { wrong: 'Need attention', public: 'Public', unproven: 'Not proven', protected: 'Protected' };
const byId = (id) => document.getElementById(id);
const form = byId('filters');
const filters = form.elements;
const number = (value) => value.toLocaleString('en');
const counted = (count, noun) => number(count) + ' ' + noun + (count === 1 ? '' : 's');
const hostsOf = (row) => row.hosts.map((host) => (host === '*' ? 'any host' : host));

// The most urgent objects come first. Within a group they keep their order by namespace and name.
const rows = Object.keys(GROUPS).flatMap((group) => data.rows.filter((row) => row.group === group));
for (const row of rows) {
  const words = [row.namespace + '/' + row.name, row.kind, row.state, row.probe, row.admits];
  row.text = [...words, ...row.hosts, ...row.sources, ...row.notes].join(' ').toLowerCase();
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

function objectRow(row) {
  const state = element('td', '', element('span', 'badge', row.state));
  if (row.probe) state.append(element('small', '', 'probe: ' + row.probe));
  const access = element('td', '', appendPaged(element('div'), row.sources, 6, sourceButton));
  if (row.entries > 0) {
    const title = element('summary', '', counted(row.entries, 'range'));
    access.append(element('details', '', title, element('code', '', data.lists[row.list])));
  } else if (row.sources.length === 0) access.append('Nobody');
  if (row.admits) access.append(element('p', '', 'Admits ' + data.ip + '? ' + row.admits));
  access.append(...row.notes.map((note) => element('p', 'note', note)));
  const name = element('td', '', element('b', '', row.name), element('small', '', row.kind + ' in ' + row.namespace));
  const hosts = appendPaged(element('td'), hostsOf(row), 3, (host) => element('div', 'host', host));
  return element('tr', row.group, state, name, hosts, access);
}

function drawReach(shown) {
  const reach = new Map([['Everyone', new Set()]]);
  for (const row of shown) {
    const places = row.hosts.length > 0 ? hostsOf(row) : [row.kind + ' ' + row.namespace + '/' + row.name];
    for (const source of row.sources) {
      if (!reach.has(source)) reach.set(source, new Set());
      for (const place of places) reach.get(source).add(place);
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

function drawTiles(matching) {
  const tiles = Object.entries(GROUPS).flatMap(([group, title]) => {
    if (group === 'unproven' && !rows.some((row) => row.group === group)) return [];
    const count = matching.filter((row) => row.group === group).length;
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
  const matching = rows.filter(
    (row) =>
      (!namespace || row.namespace === namespace) &&
      (!source || row.sources.includes(source)) &&
      words.every((word) => row.text.includes(word)),
  );
  const shown = matching.filter((row) => !group || row.group === group);
  drawTiles(matching);
  drawReach(shown);
  byId('count').textContent = number(shown.length) + ' of ' + number(rows.length);
  byId('objects').replaceChildren(...(shown.length > 0 ? [] : [wholeRow('No exposed object matches.')]));
  appendPaged(byId('objects'), shown, 100, objectRow, wholeRow);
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
  rows.flatMap((row) => row.sources),
);
for (const [group, title] of Object.entries(GROUPS)) filters.group.append(new Option(title, group));

const printTime = (time) => time.slice(0, 16).replace('T', ' ') + ' UTC';
byId('about').textContent = [
  'Usher audit of ' + data.cluster,
  printTime(data.time),
  data.now && 'judged as of ' + printTime(data.now),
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
