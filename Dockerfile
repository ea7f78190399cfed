# Any image with Node, npm and a user named node will do.
ARG NODE_IMAGE=node:24-bookworm-slim

FROM $NODE_IMAGE AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM $NODE_IMAGE
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/proto proto
COPY --from=build /app/schema schema
COPY --from=build /app/dist dist
RUN ln -s /app/dist/src/cli/main.js /usr/local/bin/caproute && install -d -o node -g node /data
# The embedded database lives in the working directory, so that CAPROUTE_DATABASE_URL alone replaces it.
WORKDIR /data
VOLUME /data
USER node
# Off loopback every call needs a token, so run the image with CAPROUTE_ADMIN_TOKEN or CAPROUTE_ADMIN_TOKEN_FILE,
# and with CAPROUTE_TLS_CERT and CAPROUTE_TLS_KEY or CAPROUTE_TLS_ELSEWHERE.
ENV NODE_ENV=production CAPROUTE_HOST=0.0.0.0
EXPOSE 8080 50051
# The probe sends no secret, and calls its own container by an address that the certificate does not name.
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "const e = process.env, s = e.CAPROUTE_TLS_CERT ? 'https' : 'http'; require(s).get(`${s}://127.0.0.1:${e.CAPROUTE_HTTP_PORT ?? 8080}/readyz`, { rejectUnauthorized: false }, (r) => process.exit(r.statusCode === 200 ? 0 : 1))"]
ENTRYPOINT ["caproute"]
CMD ["serve"]
