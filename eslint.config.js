import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

const decisionsArePure =
  'core/, kinds/, exposure/ and features/ only decide. I/O, clocks and randomness belong at the edge.';
const FEATURE_FOLDERS = ['allowlist', 'apps', 'endpoints', 'pods', 'routes'];

const pure = [
  { regex: '^(?!\\.|(ipaddr\\.js|node:crypto|node:util)$)', allowTypeImports: true, message: decisionsArePure },
  { regex: '/(admission|cli|demo|kube|reconciler|telemetry)/', message: decisionsArePure },
];
const throughIndex = {
  regex: `\\./(features/)?(${FEATURE_FOLDERS.join('|')})/(?!index\\.ts$)`,
  message: "Import another feature only through its folder's index.ts.",
};
const noFeatures = {
  regex: '/features/',
  message: "The engine knows no feature's rules. Declare them in core/feature.ts.",
};

const imports = (files, ...patterns) => ({
  files,
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
});

export default defineConfig(
  { ignores: ['coverage', 'dist', '**/node_modules'] },
  js.configs.recommended,
  { ignores: ['src/audit/html/script.js'], languageOptions: { globals: globals.node } },
  { files: ['src/audit/html/script.js'], languageOptions: { globals: globals.browser, sourceType: 'script' } },
  {
    files: ['src/**/*.ts'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      complexity: ['error', { max: 20, variant: 'modified' }],
      // @kubernetes/client-node declares its API types as classes, but the objects are plain JSON.
      '@typescript-eslint/no-misused-spread': 'off',
      '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
      eqeqeq: ['error', 'smart'],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      'no-restricted-syntax': [
        'error',
        { selector: 'TSAsExpression > TSAsExpression', message: 'A double cast lets any kind through. Use Kind.is.' },
        {
          selector: 'ArrayExpression[elements.length=1] > SpreadElement > NewExpression[callee.name=Set]',
          message: 'Use unique.',
        },
      ],
    },
  },
  imports(['src/**/*.ts'], throughIndex),
  imports(['src/{admission,kube,reconciler,telemetry}/**'], noFeatures),
  imports(['src/core/**'], ...pure, noFeatures, { regex: '/kinds/', message: 'core/ knows no kind.' }),
  imports(['src/{children,kinds}/**'], ...pure, noFeatures),
  imports(['src/exposure/**'], ...pure, {
    regex: '^\\.\\./(?!(core|kinds)/)',
    message: 'exposure/ imports only core/ and kinds/.',
  }),
  imports(['src/features/**'], ...pure, throughIndex),
  imports(['src/features/routes/**'], ...pure, throughIndex, {
    regex: '/(pods|apps)/',
    message: 'Pods and apps ask for routes, not the other way round.',
  }),
  {
    files: ['src/{children,core,kinds,exposure,features}/**'],
    rules: {
      'no-restricted-globals': ['error', 'process', 'fetch', 'console', 'performance', 'setTimeout'],
      'no-restricted-properties': [
        'error',
        { object: 'Math', property: 'random', message: decisionsArePure },
        { object: 'Date', property: 'now', message: 'Ask the clock in the context.' },
      ],
    },
  },
);
