# A tag such as v1.2.3 publishes the image and the chart under the repository's owner, and a release with the manifests.
name: Release

on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+']

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  publish:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: azure/setup-helm@v4
      - uses: docker/setup-buildx-action@v3

      - name: Check that the tag names this version
        run: |
          version=$(jq --raw-output .version package.json)
          test "v$version" = "$GITHUB_REF_NAME"
          echo "VERSION=$version" >> "$GITHUB_ENV"
          echo "REGISTRY=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" >> "$GITHUB_ENV"

      - name: Log in
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"

      - name: Publish the image
        run: |
          docker buildx build --push --platform linux/amd64,linux/arm64 --provenance mode=max \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --tag "$REGISTRY/kube-usher:$VERSION" .

      - name: Point the chart and the manifests at it
        run: |
          sed --in-place "s|localhost/kube-usher|$REGISTRY/kube-usher|" webhook-config/chart/values.yaml
          npm ci --ignore-scripts
          npm run manifests
          npm run build

      - name: Publish the chart
        run: |
          helm package webhook-config/chart
          helm push "kube-usher-$VERSION.tgz" "oci://$REGISTRY/charts"

      - name: Publish the manifests
        run: |
          cat > notes.md <<'NOTES'
          Usher does not start until its webhooks' paths have a secret of your own:

              sed "s|replace-with-a-secret|$(openssl rand -hex 16)|" install.yaml | kubectl apply -f -
          NOTES
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file notes.md --generate-notes \
            webhook-config/install.yaml webhook-config/crd.yaml dist/sbom.cdx.json
