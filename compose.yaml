# PostgreSQL and two replicas. docs/guides/deploy.md tells how to make the three secrets.
x-replica: &replica
  build: .
  restart: unless-stopped
  # A replica may take 12 s to finish its calls, and Docker would kill it after 10.
  stop_grace_period: 30s
  depends_on:
    postgres:
      condition: service_healthy
  environment:
    CAPROUTE_AUTH: token
    # The ports are published on loopback only, so no token crosses a network. Set up TLS before you publish them further.
    CAPROUTE_TLS_ELSEWHERE: "true"
    CAPROUTE_ADMIN_TOKEN: ${CAPROUTE_ADMIN_TOKEN:?set it to 32 or more random characters}
    CAPROUTE_SECRET_KEY: ${CAPROUTE_SECRET_KEY:?set it to 32 or more random characters}
    # Only set during a rotation.
    CAPROUTE_ADMIN_TOKEN_2: ${CAPROUTE_ADMIN_TOKEN_2:-}
    CAPROUTE_SECRET_KEY_2: ${CAPROUTE_SECRET_KEY_2:-}
    CAPROUTE_DATABASE_URL: postgres://caproute:${POSTGRES_PASSWORD:?set it to random letters and digits}@postgres/caproute

services:
  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: caproute
      POSTGRES_DB: caproute
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to random letters and digits}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image's first start runs a temporary server on the Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=caproute]
      interval: 2s
      retries: 30

  replica-1:
    <<: *replica
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:50051:50051"]
  replica-2:
    <<: *replica
    ports: ["127.0.0.1:8081:8080", "127.0.0.1:50052:50051"]

volumes:
  postgres:
