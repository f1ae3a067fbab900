// What the bundle holds of other people's packages: their licence texts for people, and a CycloneDX list for scanners.
// Both come from esbuild's metafile, because package.json also names much that is not bundled.
import { readFileSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)\b/i;
const LICENCE_WORDS = /Permission is hereby granted|Redistribution and use/;
const RULE = '='.repeat(80);

/** Dependencies that a package has bundled itself, so that esbuild never sees their files. */
const INLINED = { 'jsonpath-plus': ['jsep', '@jsep-plugin/assignment', '@jsep-plugin/regex'] };

/** The packages of which any code is in an output, by name. The metafiles' paths start at `root`. */
export function bundledPackages(root, metafiles) {
  const sources = new Map();
  const inputs = metafiles.flatMap(({ outputs }) =>
    Object.values(outputs).flatMap((each) => Object.entries(each.inputs)),
  );
  for (const [path, { bytesInOutput }] of inputs) {
    const [folder] = PACKAGE_FOLDER.exec(path) ?? [];
    if (folder && bytesInOutput > 0) sources.set(folder, [...(sources.get(folder) ?? []), join(root, path)]);
  }
  const packages = [...sources].flatMap(([folder, files]) => [
    readPackage(join(root, folder), files),
    ...(INLINED[basename(folder)] ?? []).map((name) => readPackage(join(root, folder, '..', name), [])),
  ]);
  const byUrl = new Map(packages.map((each) => [urlOf(each), each]));
  return [...byUrl.keys()].sort().map((url) => byUrl.get(url));
}

function readPackage(folder, sources) {
  const read = (file) => readFileSync(join(folder, file), 'utf8');
  const { name, version, license } = JSON.parse(read('package.json'));
  const files = readdirSync(folder).filter((file) => LICENCE_FILE.test(file));
  if (typeof license !== 'string' || files.length === 0) {
    throw new Error(`${name} ${version} cannot be bundled: ${folder} lacks a licence file or a "license" field`);
  }
  const texts = [...files.sort().map((file) => read(file).trim()), ...sources.sort().flatMap(licenceCommentsIn)];
  return { name, version, license, texts: [...new Set(texts)] };
}

/** Code that a package has copied from another keeps its licence in a comment, which the bundler drops. */
function licenceCommentsIn(file) {
  const comments = readFileSync(file, 'utf8').match(/^\/\*[^]*?\*\//gm) ?? [];
  return comments.filter((comment) => LICENCE_WORDS.test(comment));
}

const urlOf = ({ name, version }) => `pkg:npm/${name.replace('@', '%40')}@${version}`;

export function licenceTexts(packages) {
  const sections = packages.map(
    ({ name, version, license, texts }) => `${RULE}\n${name} ${version}: ${license}\n${RULE}\n\n${texts.join('\n\n')}`,
  );
  return ['The files in this folder contain code of the following packages.', ...sections].join('\n\n') + '\n';
}

/** It has no time and no serial number, so that the same source always gives the same files. */
export function cycloneDx(manifest, packages) {
  const component = (type, each) => ({
    type,
    'bom-ref': urlOf(each),
    name: each.name,
    version: each.version,
    purl: urlOf(each),
    licenses: [{ expression: each.license }],
  });
  return {
    bomFormat: 'CycloneDX',
    specVersion: '1.5',
    version: 1,
    metadata: { component: component('application', manifest) },
    components: packages.map((each) => component('library', each)),
    dependencies: [{ ref: urlOf(manifest), dependsOn: packages.map(urlOf) }],
  };
}
