# A cluster on one machine: docker compose up --wait. See docs/deploying.md.
name: howdah

x-howdah: &howdah
  build:
    context: .
    dockerfile: deploy/Dockerfile
    args:
      WITH_R: ${HOWDAH_WITH_R:-false}
      WITH_JAVA: ${HOWDAH_WITH_JAVA:-false}
  init: true
  restart: unless-stopped
  # Time to finish running tasks and writes.
  stop_grace_period: 75s
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  healthcheck:
    test: [CMD, howdah, health]
    interval: 20s
    timeout: 10s
    retries: 3
    start_period: 90s
  logging:
    driver: json-file
    options: { max-size: 10m, max-file: '2' }

services:
  # The NameNode, SecondaryNameNode, JobTracker and Gateway. Its first start generates the cluster's secret.
  master:
    <<: *howdah
    command:
      - master
      - --address=master
      # A published port's connections come from Docker's own network. HTTP from there still needs a token.
      - -Dhowdah.gateway.plain.networks=10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    ports:
      - 127.0.0.1:${HOWDAH_WEB_PORT:-9870}:9870
    volumes:
      - master:/data
      - join:/join

  # A DataNode, a TaskTracker and a Gateway. Each container claims a directory of its own on the volume.
  worker:
    <<: *howdah
    command: [worker, master]
    deploy:
      replicas: ${HOWDAH_WORKERS:-3}
    # Not its health, since a master that holds files is not ready until workers have reported their blocks.
    depends_on: [master]
    volumes:
      - workers:/data
      - join:/join:ro

volumes:
  master:
  workers:
  # The token by which workers join.
  join:
