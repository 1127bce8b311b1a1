# MUSIC=/srv/music docker compose up --detach --build
# For PostgreSQL, see docs/guides/running.md.
name: soundpost

services:
  soundpost:
    build:
      context: ../..
      dockerfile: contrib/deploy/Dockerfile
    restart: unless-stopped
    init: true
    stop_grace_period: 40s
    ports:
      - "${LISTEN:-4440}:4440"
    environment:
      SOUNDPOST_DATABASE: ${POSTGRES_PASSWORD:+postgresql://soundpost@postgres/soundpost}
      PGPASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - data:/data
      - ${MUSIC:?Set MUSIC to the music folder}:/music:ro
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    depends_on:
      postgres:
        condition: service_healthy
        required: false

  postgres:
    profiles:
      - postgres
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: soundpost
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=soundpost]
      interval: 5s
      retries: 24

volumes:
  data:
  postgres:
