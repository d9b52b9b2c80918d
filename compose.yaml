services:
  toolglass:
    build: .
    env_file: .env
    environment:
      TOOLGLASS_DATABASE_URL: postgresql://toolglass:${POSTGRES_PASSWORD:?Set it in .env}@database/toolglass
      # A proxy on this computer arrives from the gateway below. Only its X-Forwarded-For header is believed.
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-10.231.84.1}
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

networks:
  default:
    ipam:
      config:
        - subnet: 10.231.84.0/28
          gateway: 10.231.84.1

volumes:
  home:
  database:
