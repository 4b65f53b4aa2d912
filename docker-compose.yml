# docs/operations.md explains this file. Secrets come from .env, and none has a default.
name: likemine

x-likemine: &likemine
  build:
    context: .
    dockerfile: deploy/Dockerfile
  environment:
    LIKEMINE_HOST: 0.0.0.0
    LIKEMINE_DATABASE_URL: postgresql://likemine:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/likemine
    LIKEMINE_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
  env_file:
    - path: likemine.env # Any other LIKEMINE_* settings.
      required: false
  volumes: ["home:/data"]
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # It rotates.

x-service: &service
  <<: *likemine
  restart: unless-stopped
  stop_grace_period: 15s
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy
  healthcheck:
    test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz', timeout=4)"]
    interval: 10s
    timeout: 5s
    start_period: 3m # The first start compiles the kernels.

services:
  gateway:
    <<: *service
    command: [serve, gateway, --port, "8000"]
    ports: ["${GATEWAY_ADDRESS:-127.0.0.1:8000}:8000"]
  extraction:
    <<: *service
    command: [serve, extraction, --port, "8000"]
    volumes: ["home:/data", "${SOURCES_FOLDER:-./sources}:/sources:ro"]
  embedding:
    <<: *service
    command: [serve, embedding, --port, "8000"]
  scoring:
    <<: *service
    command: [serve, scoring, --port, "8000"]
  cohort:
    <<: *service
    command: [serve, cohort, --port, "8000"]

  migrate:
    <<: *likemine
    command: [migrate]
    depends_on:
      postgres:
        condition: service_healthy

  redis:
    image: redis:8-alpine
    user: redis
    restart: unless-stopped
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    # The password goes through stdin, since anybody on the host can read a command line. Nothing is saved.
    command:
      - sh
      - -c
      - |
        exec redis-server - --port 6379 <<END
        requirepass $$REDISCLI_AUTH
        save ""
        END
    healthcheck:
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 5s

  postgres:
    image: postgres:17
    restart: unless-stopped
    # A failed statement and its details would put patient data in the log.
    command: [postgres, --max_connections=300, --log_error_verbosity=terse, --log_min_error_statement=panic]
    environment:
      POSTGRES_USER: likemine
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, likemine]
      interval: 5s

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    restart: unless-stopped
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - metrics:/prometheus

  grafana:
    image: grafana/grafana:12.1.0
    profiles: [monitoring]
    restart: unless-stopped
    # Checked here, since Compose would demand a required variable even without this profile.
    entrypoint: [sh, -c, ': "$${GF_SECURITY_ADMIN_PASSWORD:?set GRAFANA_PASSWORD in .env}"; exec /run.sh']
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:-}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/datasource.yml:/etc/grafana/provisioning/datasources/likemine.yml:ro
      - ./deploy/grafana/provider.yml:/etc/grafana/provisioning/dashboards/likemine.yml:ro
      - ./deploy/grafana/dashboard.json:/etc/grafana/dashboards/likemine.json:ro

volumes:
  home:
  database:
  metrics:
