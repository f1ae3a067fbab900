// A figure is `{ measure, unit, samples, target, publish }`, where `samples` holds a list of numbers under each name.
// A target judges the median of the samples named by `of` (their maximum, with `summary: 'worst'`), divided by the
// median of those named by `over`, if any. `must` and `aim` are each `[comparison, bound, note]`, and
// `aimOver` replaces `over` for the aim. `publish` names the table in docs/performance.md that shows the figure.
import { median } from '../rig/rounds.js';

/** Three significant digits, and every digit of a whole part. */
export function number(value) {
  const digits = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return value.toLocaleString('en-US', digits);
}

export const withUnit = (value, unit) => `${number(value)} ${unit}`.trim();

/** The texts of a figure's result, and of how it stands to each bound. */
export function judge({ unit, samples, target: { of, over, aimOver = over, summary, must, aim } }) {
  const own = summary === 'worst' ? Math.max(...samples[of]) : median(samples[of]);
  const baseOf = (name) => (name ? median(samples[name]) : 1);
  const verdict = ([comparison, bound, note], name) => {
    const value = own / baseOf(name);
    // Noise can push an added latency below zero, and a ratio of that says nothing.
    const isMet = baseOf(name) > 0 && (comparison === '≥' ? value >= bound : value <= bound);
    const remark = name === over ? note : `${name}; is ${withUnit(value, '×')}`;
    return `${comparison} ${withUnit(bound, name ? '×' : unit)}${remark ? ` (${remark})` : ''}: ${isMet ? 'met' : 'MISSED'}`;
  };
  return {
    figure: withUnit(own, unit),
    beside: over ? `${over}: ${withUnit(baseOf(over), unit)}` : '',
    ratio: over ? withUnit(own / baseOf(over), '×') : '',
    must: must ? verdict(must, over) : '',
    aim: aim ? verdict(aim, aimOver) : '',
  };
}
