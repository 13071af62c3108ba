# A shared server. Secrets and settings go in .env, beside this file: see docs/operations.md.
name: survalid

x-survalid: &survalid
  build: .
  env_file:
    - path: .env
      required: false
  environment:
    SURVALID_DATABASE_URL: postgresql://survalid:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/survalid
    SURVALID_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    SURVALID_PUBLIC_URL: ${SURVALID_PUBLIC_URL:?set it in .env}
    SURVALID_ACCOUNTS: "true"
    # The proxy on the host arrives from the gateway of a private Docker network.
    SURVALID_TRUSTED_PROXIES: ${SURVALID_TRUSTED_PROXIES:-172.16.0.0/12,192.168.0.0/16}
  user: "10001"
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  stop_grace_period: 60s

x-after-migration: &after-migration
  migrate:
    condition: service_completed_successfully
  redis:
    condition: service_healthy

services:
  migrate:
    <<: *survalid
    command: [survalid, migrate]
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *survalid
    command: [survalid, serve, --host, 0.0.0.0, --port, "8000", --no-worker]
    depends_on: *after-migration
    restart: unless-stopped
    # For a TLS proxy on this machine only.
    ports: ["127.0.0.1:${API_PORT:-8000}:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import http.client as h; c = h.HTTPConnection("127.0.0.1", 8000, timeout=4); c.request("GET", "/readyz"); raise SystemExit(c.getresponse().status != 200)
      interval: 10s
      timeout: 5s
      start_period: 60s

  worker:
    <<: *survalid
    command: [survalid, worker]
    depends_on: *after-migration
    restart: unless-stopped
    healthcheck:
      # A worker touches this file every few seconds for as long as it reaches the database.
      test: [CMD-SHELL, 'find "$$SURVALID_DATA_DIR/worker.alive" -mmin -1 | grep -q .']
      interval: 20s
      timeout: 5s
      start_period: 60s

  postgres:
    image: postgres:17-bookworm
    user: postgres
    # Postgres would otherwise quote the values of a failed statement in its log.
    command: [postgres, -c, max_connections=300, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: survalid
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [database:/var/lib/postgresql/data]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, survalid]
      interval: 5s
      start_period: 30s

  redis:
    image: redis:7-bookworm
    user: redis
    # Its messages only wake workers, so it saves nothing.
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    restart: unless-stopped
    healthcheck:
      test: [CMD-SHELL, redis-cli -p 6379 ping | grep -q PONG]
      interval: 5s

volumes:
  database:
