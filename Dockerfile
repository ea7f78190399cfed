FROM node:20-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:20-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/proto proto
COPY --from=build /app/dist dist
RUN ln -s /app/dist/src/cli/main.js /usr/local/bin/caproute && install -d -o node -g node /data
# The embedded database lives in the working directory, so that CAPROUTE_DATABASE_URL alone replaces it.
WORKDIR /data
VOLUME /data
USER node
ENV NODE_ENV=production CAPROUTE_HOST=0.0.0.0
EXPOSE 8080 50051
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.CAPROUTE_HTTP_PORT ?? 8080}/readyz`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["caproute"]
CMD ["serve"]
