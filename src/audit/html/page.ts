// The HTML report. Nothing from the cluster becomes markup: it travels as JSON, and the script inserts it as text.
import { hash } from 'node:crypto';
import type { Context } from '../../core/context.ts';
import type { AuditedObject, Heading } from '../report.ts';
import { pageData } from './data.ts';
import SCRIPT from './script.js?raw' with { type: 'text' };
import STYLE from './style.css?raw' with { type: 'text' };

const BODY = /* HTML */ `
  <header>
    <h1>Who can reach what</h1>
    <p id="about"></p>
  </header>
  <noscript><p class="banner">This page needs JavaScript. For a plain file, use usher audit -o csv.</p></noscript>
  <p id="not-checked" class="banner" role="alert" hidden></p>
  <nav id="tiles" aria-label="Objects by state"></nav>
  <form id="filters">
    <input name="text" type="search" placeholder="Filter by host, path, name or provider" aria-label="Filter" />
    <select name="namespace" aria-label="Namespace">
      <option value="">All namespaces</option>
    </select>
    <select name="source" aria-label="Provider">
      <option value="">All providers</option>
    </select>
    <select name="group" aria-label="State">
      <option value="">All states</option>
    </select>
  </form>
  <main>
    <section>
      <h2>Hosts and paths <small id="count" aria-live="polite"></small></h2>
      <table>
        <thead>
          <tr>
            <th>Path</th>
            <th>State</th>
            <th>Object</th>
            <th>Who gets in</th>
          </tr>
        </thead>
        <tbody id="objects"></tbody>
      </table>
    </section>
    <section>
      <h2>What each provider reaches</h2>
      <div id="reach"></div>
    </section>
  </main>
`;

export function page(heading: Heading, audited: Iterable<AuditedObject>, context: Context): string {
  const data = JSON.stringify(pageData(heading, audited, context)).replaceAll('<', '\\u003c');
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${hashOf(STYLE)}; script-src ${hashOf(SCRIPT)}`;
  return [
    '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${policy}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<title>Usher audit</title>\n<style>${STYLE}</style>\n</head>\n<body>${BODY}`,
    `<script id="data" type="application/json">${data}</script>`,
    `<script>${SCRIPT}</script>\n</body>\n</html>\n`,
  ].join('\n');
}

/** How a Content Security Policy names the content of one inline element. */
function hashOf(content: string): string {
  return `'sha256-${hash('sha256', content, 'base64')}'`;
}
