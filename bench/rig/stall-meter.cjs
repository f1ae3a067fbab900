// Preloaded into Usher by the suites that look for stalls. SIGUSR2 prints the longest gap between two turns of the event
// loop since the last signal: by the clock, and in the main thread's CPU time, which a busy machine does not inflate.
const { readFileSync } = require('node:fs');

const now = () => [performance.now(), parseInt(readFileSync('/proc/thread-self/schedstat', 'utf8')) / 1e6];
let [last, longest] = [now(), [0, 0]];

setInterval(() => {
  const current = now();
  longest = longest.map((ms, i) => Math.max(ms, current[i] - last[i]));
  last = current;
}, 10).unref();

process.on('SIGUSR2', () => {
  console.log(`longest stall: ${JSON.stringify(longest)}`);
  longest = [0, 0];
});
