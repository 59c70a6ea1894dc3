services:
  greenroom:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 90s
    # Everything in .env is passed on. The settings below may also come from the shell.
    env_file:
      - path: .env
        required: false
    environment:
      DATABASE_URL: postgres://greenroom:${POSTGRES_PASSWORD:?choose one, of letters and digits}@database/greenroom
      GREENROOM_URL:
      GREENROOM_TRUSTED_PROXIES:
      GREENROOM_SEALING_KEYS:
      GREENROOM_ALLOWED_NETWORKS:
      GREENROOM_RATE_LIMIT:
      GREENROOM_WEB_PROCESSES:
      GREENROOM_WEB_THREADS:
      GREENROOM_CHROMIUM:
      GREENROOM_CHROMIUM_SANDBOX:
      GREENROOM_LOG_FORMAT:
      GREENROOM_METRICS_TOKEN:
      GREENROOM_OIDC_ISSUER:
      GREENROOM_OIDC_CLIENT_ID:
      GREENROOM_OIDC_CLIENT_SECRET:
      GREENROOM_OIDC_NAME:
      GREENROOM_OIDC_DOMAINS:
      GREENROOM_OIDC_PROJECT:
      GREENROOM_OIDC_ROLE:
      GREENROOM_OIDC_TRUST_EMAIL:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
      OTEL_SERVICE_NAME:
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - keys:/data
    depends_on:
      database:
        condition: service_healthy

  database:
    image: pgvector/pgvector:pg17-trixie
    restart: unless-stopped
    environment:
      POSTGRES_USER: greenroom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one, of letters and digits}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the image first runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=greenroom]
      interval: 2s
      retries: 30

volumes:
  database:
  keys:
