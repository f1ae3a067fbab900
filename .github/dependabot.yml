version: 2
updates:
  - package-ecosystem: npm
    directory: /
    schedule:
      interval: weekly
    # A release that was taken over is usually withdrawn within days.
    cooldown:
      default-days: 7
    groups:
      # A major version gets a pull request of its own, since it may drop Node 20.19: check its `engines`.
      minor:
        update-types: [minor, patch]
      vitest:
        patterns: [vitest, '@vitest/*']
    ignore:
      # 2.x crashes on Node 20, and the build relies on the layout of 1.4.
      - dependency-name: '@kubernetes/client-node'
        update-types: [version-update:semver-major, version-update:semver-minor]
      # With newer types, code that Node 20.19 cannot run would compile.
      - dependency-name: '@types/node'
        update-types: [version-update:semver-major]

  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: weekly
    groups:
      actions:
        patterns: ['*']
