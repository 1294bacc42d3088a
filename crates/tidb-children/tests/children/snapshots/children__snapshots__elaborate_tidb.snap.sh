#!/bin/sh
set -eu

# As a container's first process, the shell would ignore the signal.
trap 'exit 143' TERM

idle() {
  while :; do
    sleep 3600 &
    wait "$!"
  done
}

if grep -qs '^runmode="debug"$' /etc/podinfo/annotations; then
  echo "The pod is annotated runmode=debug, so the server is not started."
  idle
fi

# shellcheck disable=SC3028 # The container runtime sets HOSTNAME.
pod=${POD_NAME:-$HOSTNAME}
host=$pod.ledger-tidb-peer.db.svc.east.example
pd=ledger-pd:2379

set -- /tidb-server \
  --store=tikv \
  "--advertise-address=$host" \
  --host=0.0.0.0 \
  "--path=$pd" \
  --config=/etc/tidb/tidb.toml \
  --enable-binlog=true
[ -z "${SLOW_LOG_FILE:-}" ] || set -- "$@" "--log-slow-query=$SLOW_LOG_FILE"

set -- "$@" --plugin-dir=/plugins \
  --plugin-load=audit-1,allow-1 \
  --temp-dir=/scratch

echo "Starting $*"
exec "$@"
