# nginx, two nodes, Redis and MariaDB, on http://127.0.0.1:8080. In this folder:
#   for name in HONGBAO_API_KEY HONGBAO_TOKEN_SECRET DATABASE_PASSWORD REDIS_PASSWORD; do
#     echo "$name=$(openssl rand -hex 32)"
#   done >.env
#   docker compose up --build
name: hongbao

x-node: &node
  build: {context: ../.., dockerfile: deploy/Dockerfile}
  environment:
    HONGBAO_API_KEY: ${HONGBAO_API_KEY:?put it in .env}
    HONGBAO_TOKEN_SECRET: ${HONGBAO_TOKEN_SECRET:?put it in .env}
    HONGBAO_DATABASE_URL: mysql://hongbao:${DATABASE_PASSWORD:?put it in .env}@mariadb:3306/hongbao
    HONGBAO_REDIS_URL: redis://:${REDIS_PASSWORD:?put it in .env}@redis:6379
    HONGBAO_TRUSTED_PROXIES: 172.28.88.10
  depends_on:
    mariadb: {condition: service_healthy}
    redis: {condition: service_started}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 60s
  restart: unless-stopped

services:
  nginx:
    image: nginx:stable
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - ../nginx/hongbao.conf:/etc/nginx/conf.d/default.conf:ro
      - ./nginx:/etc/nginx/hongbao:ro
    networks: {default: {ipv4_address: 172.28.88.10}}
    depends_on: [node1, node2]
    restart: unless-stopped

  # The addresses are fixed, since nginx would look a name up only when it starts.
  node1:
    <<: *node
    networks: {default: {ipv4_address: 172.28.88.11}}
  node2:
    <<: *node
    networks: {default: {ipv4_address: 172.28.88.12}}

  redis:
    image: redis:8
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD}"]
    restart: unless-stopped

  mariadb:
    image: mariadb:10.11
    command: [--innodb-flush-log-at-trx-commit=1, --innodb-buffer-pool-size=1G, --max-connections=500]
    environment:
      MARIADB_DATABASE: hongbao
      MARIADB_USER: hongbao
      MARIADB_PASSWORD: ${DATABASE_PASSWORD}
      MARIADB_RANDOM_ROOT_PASSWORD: "1"
    volumes: ["ledger:/var/lib/mysql"]
    healthcheck:
      test: [CMD, healthcheck.sh, --connect, --innodb_initialized]
      interval: 2s
      retries: 60
    restart: unless-stopped

networks:
  default:
    ipam:
      config: [{subnet: 172.28.88.0/24, ip_range: 172.28.88.128/25}]

volumes:
  ledger:
