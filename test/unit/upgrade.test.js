// What each release in test/releases offered is still there. test/cluster/upgrade.test.js has what needs a cluster.
import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { packagePath, readManifests } from '../support/sandbox/index.js';
import { GROWING_DEFAULTS } from '../releases/corrections.js';
import { chartValuesOf, flagsOf, reasonsOf, webhookPathsOf } from '../releases/offered.js';
import { podOf, render, skipWithoutHelm } from './install/chart.js';

const TODAY = packagePath('.');
const releases = readdirSync(packagePath('test/releases')).filter((name) => /^\d/.test(name));
const entriesOf = (list) => String(list).split(/, */);

describe.each(releases)('today offers what %s did:', (release) => {
  const [offered] = readManifests(packagePath(`test/releases/${release}/offered.yaml`));

  test('commands and flags, with their defaults, variables and choices', async () => {
    const today = await flagsOf(TODAY);
    for (const [command, flags] of Object.entries(offered.flags)) {
      for (const [name, { choices = [], default: initial, ...rest }] of Object.entries(flags)) {
        const [flag, where] = [today[command]?.[name], `usher ${command} ${name}`];
        expect(flag, where).toMatchObject(rest);
        expect(flag.choices ?? [], where).toEqual(expect.arrayContaining(choices));
        expectDefault(name, flag.default, initial);
      }
    }
  });

  test('chart values, with their defaults', () => {
    const today = chartValuesOf(TODAY);
    for (const [name, initial] of Object.entries(offered.chartValues)) expectDefault(name, today[name], initial);
  });

  test('a values file that sets every value', (context) => {
    skipWithoutHelm(context);
    const [{ args }] = podOf(render(offered.chartValues)).containers;
    expect(args).toContain(`--deny-all-range=${offered.chartValues.denyAllRange}`);
    expect(args).toContain(`--features=${offered.chartValues.features}`);
  });

  test('Event reasons', () => {
    expect(reasonsOf(TODAY)).toEqual(expect.arrayContaining(offered.reasons));
  });

  // A replica of the release answers any other path with 404, so during a rollout it cannot let a write through.
  test('but none of its webhook paths that have no secret', () => {
    expect(webhookPathsOf(TODAY)).toEqual(['/assist/replace-with-a-secret', '/guard/replace-with-a-secret']);
    expect(offered.webhookPaths.filter((path) => webhookPathsOf(TODAY).includes(path))).toEqual([]);
  });
});

/** A map may gain keys. Any other default stays as it is, unless it is a list that is meant to grow. */
function expectDefault(name, today, released) {
  if (GROWING_DEFAULTS.includes(name)) {
    expect(entriesOf(today), name).toEqual(expect.arrayContaining(entriesOf(released)));
  } else if (released === undefined) {
    expect(today, name).toBeUndefined();
  } else {
    expect({ [name]: today }).toMatchObject({ [name]: released });
  }
}
