// One panel of bars for each figure. There is no background, and the colours are mid-tones, because an image cannot
// know whether the page around it is light or dark.
import { median } from '../rig/rounds.js';

const COLOUR = { text: '#757e89', usher: '#2f81f7', peer: '#9aa3ad' };
const PANEL = { width: 460, title: 44, row: 22, gap: 20 };
const BAR = { left: 200, longest: 230, height: 14 };

export function drawChart(figures) {
  const panels = [];
  let top = 0;
  for (let index = 0; index < figures.length; index += 2) {
    const pair = figures.slice(index, index + 2);
    panels.push(...pair.map((figure, column) => panel(figure, column * PANEL.width, top)));
    top += PANEL.title + PANEL.gap + PANEL.row * Math.max(...pair.map(({ samples }) => Object.keys(samples).length));
  }
  const [width, height] = [2 * PANEL.width, top + 16];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="${COLOUR.text}">`,
    '<title>Usher beside its peers</title>',
    ...panels,
    text(8, top + 8, 'Bars are medians. Lines run from the lowest round to the highest.', 'font-size="12"'),
    '</svg>\n',
  ].join('\n');
}

function panel({ measure, samples, target }, left, top) {
  const scale = BAR.longest / Math.max(...Object.values(samples).flat());
  const place = (value) => BAR.left + Math.round(Math.max(0, value) * scale);
  const bars = Object.entries(samples).flatMap(([name, values], row) => {
    const y = PANEL.title + row * PANEL.row;
    const [low, middle, high] = [Math.min(...values), median(values), Math.max(...values)].map(place);
    const colour = name === target.of ? COLOUR.usher : COLOUR.peer;
    return [
      text(BAR.left - 8, y + 12, name, 'text-anchor="end"'),
      `<rect x="${BAR.left}" y="${y}" width="${middle - BAR.left}" height="${BAR.height}" rx="2" fill="${colour}"/>`,
      `<path d="M${low} ${y + BAR.height / 2}H${high}" stroke="#59616b" stroke-width="2"/>`,
    ];
  });
  return [
    `<g transform="translate(${left} ${top})">`,
    text(8, 18, measure, 'font-size="15" font-weight="bold"'),
    text(8, 34, target.must[0] === '≥' ? 'More is better' : 'Less is better', 'font-size="12"'),
    ...bars,
    '</g>',
  ].join('\n');
}

function text(x, y, content, attributes = '') {
  return `<text x="${x}" y="${y}" ${attributes}>${content.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</text>`;
}
