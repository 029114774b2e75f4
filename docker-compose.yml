# Put POSTGRES_PASSWORD in .env, then: docker compose up --detach. docs/deployment.md has the rest.
# Dagster's UI has no login, so every port is bound to loopback.

x-ftc: &ftc
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment: &environment
    FTC_HOME: ${FTC_HOME:-/data}
    FTC_AUTOMATION: ${FTC_AUTOMATION:-true}
    DB_URI: ${DB_URI:-postgresql://ftc@postgres/ftc}
    DAGSTER_HOME: /opt/dagster
    DAGSTER_POSTGRES_URL: postgresql+psycopg2://ftc@postgres/dagster
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
  volumes:
    - store:/data
    - step-logs:/opt/dagster/storage

x-patience: &patience
  interval: 30s
  timeout: 30s
  start_period: 2m

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    shm_size: 1gb
    environment:
      POSTGRES_USER: ftc
      POSTGRES_PASSWORD: *password
    ports: ["127.0.0.1:5432:5432"]
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./deploy/create-databases.sql:/docker-entrypoint-initdb.d/create-databases.sql:ro
    healthcheck:
      <<: *patience
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, ftc]

  webserver:
    <<: *ftc
    command: [dagster-webserver, --workspace, workspace.yaml]
    environment:
      <<: *environment
      DAGSTER_WEBSERVER_HOST: 0.0.0.0
      DAGSTER_WEBSERVER_PORT: "3000"
    ports: ["127.0.0.1:3000:3000"]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test:
        - CMD
        - python
        - -c
        - import os, urllib.request as r; r.urlopen('http://127.0.0.1:%(DAGSTER_WEBSERVER_PORT)s/server_info' % os.environ)

  daemon:
    <<: *ftc
    command: [python, -m, ftc_assets.orchestration.daemon, --workspace, workspace.yaml]
    # The webserver creates Dagster's tables, which two must not do at once.
    depends_on: &after-the-webserver
      webserver: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD, dagster-daemon, liveness-check]

  search:
    profiles: [search]
    image: opensearchproject/opensearch:2.19.1
    restart: unless-stopped
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms2g -Xmx2g
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["search:/usr/share/opensearch/data"]
    healthcheck:
      <<: *patience
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"]

  mongo:
    profiles: [mongo]
    image: mongo:8
    restart: unless-stopped
    ports: ["127.0.0.1:27017:27017"]
    volumes: ["mongo:/data/db"]
    healthcheck:
      <<: *patience
      test: [CMD, mongosh, --quiet, --eval, "db.runCommand({ping: 1})"]

  redis:
    profiles: [workers]
    image: redis:7
    restart: unless-stopped
    volumes: ["redis:/data"]
    healthcheck:
      <<: *patience
      test: [CMD, redis-cli, ping]

  worker:
    <<: *ftc
    profiles: [workers]
    command: [celery, --app, ftc_assets.orchestration.worker, worker, --concurrency, "1"]
    deploy: {replicas: 2}
    depends_on:
      <<: *after-the-webserver
      redis: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD-SHELL, "celery --app ftc_assets.orchestration.worker inspect ping --timeout 10 --destination celery@$$(hostname)"]

volumes:
  store:
  step-logs:
  postgres:
  search:
  mongo:
  redis:
