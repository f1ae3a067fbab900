// Makes docs/report.png: the HTML report of a made-up cluster, as Chromium shows it.
import { fileURLToPath } from 'node:url';
import { openPage } from './chromium.js';
import { importSource } from './import-source.js';

const { samplePage } = await importSource('scripts/sample-report.js');
const file = fileURLToPath(new URL('../docs/report.png', import.meta.url));
await openPage(samplePage(), [
  `--screenshot=${file}`,
  '--window-size=1200,716',
  '--hide-scrollbars',
  '--disable-lcd-text',
]);
console.log(`Wrote ${file}`);
