# The bundle is plain JavaScript, so one native build serves every target platform.
FROM --platform=$BUILDPLATFORM node:24-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts
COPY tsconfig.json ./
COPY scripts/build.js scripts/third-party.js scripts/
COPY src src/
RUN npm run build

FROM node:24-slim
WORKDIR /app
COPY LICENSE ./
# package.json marks the bundle as ES modules.
COPY --from=build /src/package.json ./
# With the bundle come the licence texts of the packages in it, and sbom.cdx.json, which lists them for scanners.
COPY --from=build /src/dist dist/
ENV NODE_ENV=production
# Node 24 lets its young generation grow to 128 MiB, more than the caches of 20,000 Ingresses. This is Node 20's size.
# The old generation gets 60 % of the container's memory limit. The rest is for the young one, Node itself and buffers.
ENV NODE_OPTIONS="--max-semi-space-size=16 --max-old-space-size-percentage=60"
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
EXPOSE 8080 8081 9443
ENTRYPOINT ["node", "dist/usher.js"]
CMD ["run"]
