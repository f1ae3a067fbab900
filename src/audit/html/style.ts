export const STYLE = /* HTML */ `<style>
  :root {
    color-scheme: light dark;
    --page: #f5f6f8;
    --card: #fff;
    --line: #e1e4ea;
    --text: #1b2130;
    --faint: #5d6678;
    --red: #b42318;
    --amber: #955200;
    --green: #11703f;
    --blue: #2850b8;
    --tone: var(--faint);
  }
  @media (prefers-color-scheme: dark) {
    :root {
      --page: #12151c;
      --card: #1b202a;
      --line: #2e3543;
      --text: #e7eaf0;
      --faint: #9aa4b6;
      --red: #ff8f85;
      --amber: #f3b657;
      --green: #62d296;
      --blue: #93b2ff;
    }
  }
  * {
    box-sizing: border-box;
  }
  body {
    max-width: 88rem;
    margin: 0 auto;
    padding: 1.75rem 2rem;
    background: var(--page);
    color: var(--text);
    font:
      14px/1.45 Inter,
      system-ui,
      sans-serif;
  }
  h1,
  h2,
  h3,
  p {
    margin: 0;
  }
  h1 {
    font-size: 1.5rem;
    letter-spacing: -0.02em;
  }
  h2 {
    margin-bottom: 0.6rem;
    font-size: 1rem;
  }
  h3 {
    display: flex;
    align-items: baseline;
    justify-content: space-between;
    font-size: inherit;
  }
  small,
  summary,
  th,
  .note,
  #about {
    color: var(--faint);
    font-size: 0.8rem;
    font-weight: 400;
  }
  button,
  input,
  select {
    color: inherit;
    font: inherit;
  }
  button,
  summary {
    cursor: pointer;
  }
  input,
  select,
  table,
  article,
  .tile {
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--card);
  }
  .chip,
  .unproven {
    --tone: var(--blue);
  }
  .wrong,
  .banner {
    --tone: var(--red);
  }
  .public {
    --tone: var(--amber);
  }
  .protected {
    --tone: var(--green);
  }
  .badge,
  .chip,
  .banner {
    background: color-mix(in srgb, var(--tone) 12%, transparent);
    color: var(--tone);
    font-weight: 600;
  }
  .badge,
  .chip {
    display: inline-block;
    padding: 1px 9px;
    border: 0;
    border-radius: 1rem;
    font-size: 0.8rem;
  }
  .chip {
    margin: 0 4px 3px 0;
  }
  .banner {
    margin-top: 1rem;
    padding: 0.7rem 1rem;
    border-radius: 8px;
  }
  #tiles,
  #filters {
    display: flex;
    flex-wrap: wrap;
    gap: 0.75rem;
    margin: 1.1rem 0;
  }
  .tile {
    flex: 1 1 9rem;
    padding: 0.7rem 1rem;
    text-align: left;
  }
  .tile b {
    display: block;
    color: var(--tone);
    font-size: 1.75rem;
    line-height: 1.2;
  }
  .tile:hover,
  .tile[aria-pressed='true'] {
    outline: 2px solid var(--tone);
  }
  input,
  select {
    max-width: 100%;
    padding: 0.5rem 0.75rem;
  }
  input {
    flex: 1 1 16rem;
  }
  main {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 19rem;
    gap: 1.25rem;
  }
  @media (max-width: 60rem) {
    main {
      grid-template-columns: minmax(0, 1fr);
    }
    body {
      padding: 1rem;
    }
  }
  table {
    width: 100%;
    border-spacing: 0;
    table-layout: fixed;
  }
  th,
  td {
    padding: 0.55rem 0.8rem;
    text-align: left;
    vertical-align: top;
  }
  td,
  article {
    overflow-wrap: anywhere;
  }
  th:first-child {
    width: 8.75rem;
  }
  th:last-child {
    width: 40%;
  }
  td {
    border-top: 1px solid var(--line);
  }
  td small {
    display: block;
  }
  article {
    margin-bottom: 0.6rem;
    padding: 0.65rem 0.8rem;
  }
  .host,
  code {
    font-size: 0.85rem;
  }
  .more {
    padding: 0;
    border: 0;
    background: none;
    color: var(--blue);
    font-size: 0.8rem;
  }
</style>`;
