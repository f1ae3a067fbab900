// A figure is `{ measure, unit, samples, target, publish }`, where `samples` holds a list of numbers under each name.
// A target judges the median of the samples named by `of` (their maximum, with `summary: 'worst'`), divided by the
// median of those named by `over`, if any. `must` and `aim` are each `[comparison, bound, note]`.
// `publish` names the table in docs/performance.md that shows the figure.
import { median } from '../rig/rounds.js';

/** Three significant digits, and every digit of a whole part. */
export function number(value) {
  const digits = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return value.toLocaleString('en-US', digits);
}

export const withUnit = (value, unit) => `${number(value)} ${unit}`.trim();

/** The texts of a figure's result, and of how it stands to each bound. */
export function judge({ unit, samples, target: { of, over, summary, must, aim } }) {
  const own = summary === 'worst' ? Math.max(...samples[of]) : median(samples[of]);
  const base = over ? median(samples[over]) : 1;
  const verdict = ([comparison, bound, note]) => {
    // Noise can push an added latency below zero, and a ratio of that says nothing.
    const isMet = base > 0 && (comparison === '≥' ? own / base >= bound : own / base <= bound);
    return `${comparison} ${withUnit(bound, over ? '×' : unit)}${note ? ` (${note})` : ''}: ${isMet ? 'met' : 'MISSED'}`;
  };
  return {
    figure: withUnit(own, unit),
    beside: over ? `${over}: ${withUnit(base, unit)}` : '',
    ratio: over ? withUnit(own / base, '×') : '',
    must: must ? verdict(must) : '',
    aim: aim ? verdict(aim) : '',
  };
}
