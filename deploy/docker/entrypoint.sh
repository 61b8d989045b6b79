#!/bin/sh
# master [OPTIONS OF howdah init]   the masters and the gateway
# worker [OPTIONS OF howdah join]   a DataNode, a TaskTracker and a Gateway
# Anything else is run as it is. /data must be a volume, and /join one that the master shares with the workers.
set -eu
MAX_WORKERS=50
TOKEN=/join/token

# Takes the first of these directories of /data that no other container has, and makes it the default home, so that
# health checks and `docker exec` find it too. The lock lasts as long as descriptor 9, and so as this process.
claim() {
  for name; do
    exec 9>"/data/$name.lock"
    flock -n 9 || continue
    mkdir -p "/data/$name"
    ln -sfn "/data/$name" "$HOME/.howdah"
    return
  done
  echo "Other containers have every directory on /data, up to $name." >&2
  exit 1
}

case ${1:-} in
master)
  shift
  claim master
  # The user is given even when empty, which closes plain hdfs:// again.
  howdah init --workers 0 --no-start --token-file $TOKEN --expires 3650d \
    -D "howdah.gateway.plain.user=${PLAIN_HDFS_USER:-}" \
    -D "howdah.gateway.hdfs.advertised-address=${PLAIN_HDFS_USER:+127.0.0.1:9000}" "$@"
  ;;
worker)
  shift
  # shellcheck disable=SC2046
  claim $(seq -f 'worker-%g' $MAX_WORKERS)
  [ -s $TOKEN ] || echo "Waiting for the master to write $TOKEN." >&2
  until [ -s $TOKEN ]; do sleep 0.2; done
  howdah join --name "$name" --no-start --token-file $TOKEN "$@"
  ;;
*) exec "$@" ;;
esac
exec howdah start --foreground
