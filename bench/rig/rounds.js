// Rounds, bounded load, and the statistics of both.
const LANES = 32;

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export function percentile(values, share) {
  if (values.length === 0) throw new Error('nothing was measured');
  const sorted = values.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  const below = sorted[Math.floor(place)];
  return below + (sorted[Math.ceil(place)] - below) * (place % 1);
}

export const median = (values) => percentile(values, 0.5);

export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

export const shuffled = (items) =>
  items
    .map((item) => [Math.random(), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);

/** One field of each result of `interleave`. */
export const pluck = (samples, field) => mapValues(samples, (results) => results.map((result) => result[field]));

/** Gives each contender one turn in each round, and lets the next one go first each time. Returns results by name. */
export async function interleave(rounds, contenders, turn) {
  const names = Object.keys(contenders);
  const samples = mapValues(contenders, () => []);
  for (let round = 0; round < rounds; round++) {
    for (const place of names.keys()) {
      const name = names[(round + place) % names.length];
      samples[name].push(await turn(contenders[name]));
    }
  }
  return samples;
}

/** Like `map`, with at most `lanes` calls under way. */
export async function inLanes(items, work, lanes = LANES) {
  const waiting = items.entries();
  const results = [];
  const drain = async () => {
    for (const [index, item] of waiting) results[index] = await work(item, index);
  };
  await Promise.all(times(lanes, drain));
  return results;
}

/** The milliseconds that an action takes. */
export async function timed(action) {
  const began = performance.now();
  await action();
  return performance.now() - began;
}
