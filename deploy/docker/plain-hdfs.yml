# Opens plain hdfs://localhost:9000 to stock clients. They have no way to sign in, so everyone on this machine acts
# there as the one user HOWDAH_HDFS_USER.
#   HOWDAH_HDFS_USER=guest docker compose -f docker-compose.yml -f deploy/docker/plain-hdfs.yml up --wait
services:
  master:
    environment:
      PLAIN_HDFS_USER: ${HOWDAH_HDFS_USER:?name the ordinary user that plain hdfs:// clients act as}
    ports:
      - 127.0.0.1:9000:9000
