// Keeps the figures in docs/performance.md and its chart. Each suite's last samples stay in results.json, so that one
// suite can be run again without the others. The page shows no targets: those are for the benchmark's own output.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { packagePath } from '../../test/support/sandbox/index.js';
import { median } from '../rig/rounds.js';
import { SUITES } from '../suites/index.js';
import { SHAPE_CPU, SHAPE_STALL, TENTH, WHOLE } from '../suites/shapes/index.js';
import { CPU, FAILED, PEAK, STALL } from '../suites/tenants/harness.js';
import { drawChart } from './chart.js';
import { table } from './tables.js';
import { number, withUnit } from './targets.js';

const RESULTS = packagePath('bench/results.json');
const PAGE = packagePath('docs/performance.md');
const CHART = packagePath('docs/performance.svg');

export async function writePage(suite, result) {
  const stored = { ...(existsSync(RESULTS) && JSON.parse(readFileSync(RESULTS, 'utf8'))), [suite]: result };
  const rounded = (_, value) => (typeof value === 'number' ? Number(value.toPrecision(5)) : value);
  await writeFormatted(RESULTS, JSON.stringify(stored, rounded));

  const results = Object.keys(SUITES).flatMap((name) => stored[name] ?? []);
  const figures = results.flatMap((each) => each.figures);
  const published = (section) => figures.filter(({ publish }) => publish === section);
  const shown = results.filter((each) => each.figures.some(({ publish, load, shape }) => publish ?? load ?? shape));
  const sections = {
    setting: `Measured with ${[...new Set(shown.map(({ setting }) => setting))].join('; and with ')}.`,
    peers: peersTable(published('peers')),
    scale: table(['Measure', 'Result'], published('scale').map(scaleRow)),
    burst: burstTable(published('burst')),
    shapes: shapesTable(figures.filter(({ shape }) => shape)),
    tenants: tenantsTable(figures.filter(({ load }) => load)),
  };
  writeFileSync(CHART, drawChart(published('peers')));
  await writeFormatted(PAGE, Object.entries(sections).reduce(fill, readFileSync(PAGE, 'utf8')));
}

const valueOf = ({ unit, samples }, name) => withUnit(median(samples[name]), unit);
const labelled = (figure, names) => names.map((name) => `${name}: ${valueOf(figure, name)}`).join('; ');

function peersTable(figures) {
  const peersOf = ({ samples }) => Object.keys(samples).filter((name) => name !== 'Usher');
  const rows = figures.map((figure) => [figure.measure, valueOf(figure, 'Usher'), labelled(figure, peersOf(figure))]);
  return table(['Measure', 'Usher', 'Peers'], rows);
}

function scaleRow(figure) {
  const names = Object.keys(figure.samples);
  return [figure.measure, names.length === 1 ? valueOf(figure, names[0]) : labelled(figure, names)];
}

function burstTable(figures) {
  const names = Object.keys(figures[0]?.samples ?? {});
  const rows = figures.map((figure) => [figure.measure, ...names.map((name) => valueOf(figure, name))]);
  return table(['Measure', ...names], rows);
}

function shapesTable(figures) {
  const sizes = new Map(figures.map(({ shape }) => [shape.title, shape.size]));
  const rows = [...sizes].map(([title, size]) => {
    const figureOf = (name) => figures.find(({ shape }) => shape.title === title && shape.name === name);
    const [cpu, stall] = [SHAPE_CPU, SHAPE_STALL].map(figureOf);
    if (!cpu) return [title, number(size), 'Too slow to measure', '', ''];
    const growth = median(cpu.samples[WHOLE]) / median(cpu.samples[TENTH]);
    return [title, number(size), valueOf(cpu, WHOLE), withUnit(growth, '×'), valueOf(stall, 'Usher')];
  });
  return table(['List', 'Size', 'CPU', 'Against a tenth', 'Longest stall'], rows);
}

function tenantsTable(figures) {
  const rows = [...new Set(figures.map(({ load }) => load.title))].map((title) => {
    const figureOf = (name) => figures.find(({ load }) => load.title === title && load.name === name);
    return [title, ...[PEAK, CPU, STALL, FAILED].map((name) => valueOf(figureOf(name), 'Usher'))];
  });
  return table(['Load', 'Peak memory', 'CPU', 'Longest stall', "Others' failed writes"], rows);
}

function fill(page, [section, text]) {
  const [open, close] = [`<!-- generated: ${section} -->`, `<!-- end: ${section} -->`];
  const [from, to] = [page.indexOf(open), page.indexOf(close)];
  if (from < 0 || to < from) throw new Error(`docs/performance.md needs the marks ${open} and ${close}`);
  return `${page.slice(0, from)}${open}\n\n${text}\n\n${page.slice(to)}`;
}

async function writeFormatted(filepath, text) {
  writeFileSync(filepath, await format(text, { ...(await resolveConfig(filepath)), filepath }));
}
