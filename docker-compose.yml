# Florp with PostgreSQL and Redis. docs/how-to/hosting.md explains the variables, which go in a file named .env.
x-florp: &florp
  build: {context: ., args: {EXTRAS: "${FLORP_EXTRAS:-}"}}
  # For the variables whose names vary, such as an endpoint's.
  env_file: [{path: .env, required: false}]
  restart: unless-stopped
  init: true
  environment:
    DATABASE_URL: postgres://florp:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres:5432/florp
    REDIS_URL: redis://redis:6379/0
    FLORP_URL: ${FLORP_URL:-}
    FLORP_PROXIES: ${FLORP_PROXIES:-}
    FLORP_STARTS_PER_MINUTE: ${FLORP_STARTS_PER_MINUTE:-}
    FLORP_JOB_HOURS: ${FLORP_JOB_HOURS:-}
    FLORP_JOB_MEMORY_MB: ${FLORP_JOB_MEMORY_MB:-}
    EMAIL_URL: ${EMAIL_URL:-}
    EMAIL_FROM: ${EMAIL_FROM:-}
    FLORP_PROLIFIC_TOKEN: ${FLORP_PROLIFIC_TOKEN:-}
    FLORP_PROLIFIC_WEBHOOK_SECRET: ${FLORP_PROLIFIC_WEBHOOK_SECRET:-}
  volumes:
    - home:/data
    # The studies' pictures, audio and video. With several machines, name a folder that they all mount.
    - ${FLORP_MEDIA:-media}:/data/media
    - ./studies:/home/florp/studies:ro
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *florp
    command: [florp, serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      timeout: 8s
      start_period: 60s

  worker:
    <<: *florp
    command: [florp, worker]
    healthcheck:
      test: [CMD-SHELL, 'find "$$FLORP_HOME/workers/$$(uname -n)" -mmin -1 | grep -q .']
      interval: 30s
      timeout: 10s
      start_period: 60s

  # It gets and renews the certificate for FLORP_URL, and redirects plain HTTP.
  proxy:
    image: caddy:2
    profiles: [https]
    restart: unless-stopped
    environment:
      FLORP_URL: ${FLORP_URL:-https://localhost}
    # Caddy would take a closing slash for a path, and serve that one page.
    command:
      - sh
      - -c
      - 'SITE=$$(echo "$$FLORP_URL" | sed "s:/*$$::") exec caddy run --config /etc/caddy/Caddyfile --adapter caddyfile'
    ports: ["80:80", "443:443"]
    configs: [{source: caddy, target: /etc/caddy/Caddyfile}]
    volumes: [certificates:/data]
    depends_on: [web]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: florp
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, florp]
      interval: 5s
      start_period: 30s

  # Jobs are rows in PostgreSQL, so Redis holds nothing worth keeping.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

configs:
  caddy:
    # Its log of requests that fail would hold addresses and tokens.
    content: |
      {
        log {
          exclude http.log.error http.handlers.reverse_proxy
        }
      }
      {$$SITE} {
        reverse_proxy web:8000 {
          lb_try_duration 5s
        }
      }

volumes:
  certificates:
  home:
  media:
  postgres:
