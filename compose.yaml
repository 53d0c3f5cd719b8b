# POSTGRES_PASSWORD and NEWSLOOM_SECRET_KEY must be set, as in a file named .env. See docs/watching.md.
services:
  db:
    image: postgres:17
    environment:
      POSTGRES_USER: newsloom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, newsloom]
      interval: 5s
    volumes: [database:/var/lib/postgresql/data]
    restart: unless-stopped

  worker:
    build: .
    init: true
    environment:
      NEWSLOOM_DB: postgresql://newsloom@db/newsloom
      PGPASSWORD: ${POSTGRES_PASSWORD}
      NEWSLOOM_SECRET_KEY: ${NEWSLOOM_SECRET_KEY:?choose a key for headers and cookies}
      NEWSLOOM_METRICS: 0.0.0.0:9100
    depends_on:
      db: {condition: service_healthy}
    volumes: [data:/data]
    restart: unless-stopped

volumes:
  database:
  data:
