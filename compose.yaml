services:
  toolglass:
    build: .
    env_file: .env
    environment:
      TOOLGLASS_DATABASE_URL: postgresql://toolglass:${POSTGRES_PASSWORD:?Set it in .env}@database/toolglass
    ports:
      # For a proxy with HTTPS on this computer.
      - 127.0.0.1:8501:8501
    volumes:
      - home:/home/toolglass
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: toolglass
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --username=toolglass]
      interval: 5s
    restart: unless-stopped

volumes:
  home:
  database:
