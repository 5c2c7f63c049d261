# cherrybot with PostgreSQL. In this directory:
#
#   cherrybot setup --webhook-url https://HOST/webhook
#   (umask 077; openssl rand -hex 32 >cherrybot-app/admin-token)
#   sudo chown 10001 cherrybot-app/{private-key.pem,webhook-secret,admin-token}
#   POSTGRES_PASSWORD=... docker compose up --detach
#
# Put a proxy that speaks TLS in front of port 8080.
---
name: cherrybot
services:
  cherrybot:
    build:
      context: ../..
      dockerfile: deploy/container/Containerfile
    env_file: cherrybot-app/cherrybot.env
    environment:
      CHERRYBOT_PRIVATE_KEY_FILE: /run/secrets/private-key
      CHERRYBOT_WEBHOOK_SECRET_FILE: /run/secrets/webhook-secret
      CHERRYBOT_ADMIN_TOKEN_FILE: /run/secrets/admin-token
      CHERRYBOT_ADMIN_LISTEN: 0.0.0.0:8081
      CHERRYBOT_DATABASE: postgresql://cherrybot@postgres/cherrybot
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    secrets: [private-key, webhook-secret, admin-token]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8081:8081"]
    volumes: ["mirrors:/var/lib/cherrybot"]
    tmpfs: [/tmp]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 60s
    depends_on:
      postgres: {condition: service_healthy}
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: cherrybot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=cherrybot]
      interval: 5s
      retries: 12
secrets:
  private-key: {file: cherrybot-app/private-key.pem}
  webhook-secret: {file: cherrybot-app/webhook-secret}
  admin-token: {file: cherrybot-app/admin-token}
volumes:
  mirrors: {}
  database: {}
