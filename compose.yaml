services:
  greenroom:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    environment:
      DATABASE_URL: postgres://greenroom:${POSTGRES_PASSWORD:?choose one, of letters and digits}@database/greenroom
      GREENROOM_URL:
      GREENROOM_TRUSTED_PROXIES:
      GREENROOM_SEALING_KEYS:
      GREENROOM_ALLOWED_NETWORKS:
      GREENROOM_CHROMIUM_SANDBOX:
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - keys:/data
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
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
