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
host=$pod.orders-tikv-peer.db.svc
pd=http://orders-pd:2379

set -- /tikv-server \
  "--pd=$pd" \
  "--advertise-addr=$host:20160" \
  --addr=0.0.0.0:20160 \
  --status-addr=0.0.0.0:20180 \
  --data-dir=/var/lib/tikv \
  "--capacity=$CAPACITY" \
  --config=/etc/tikv/tikv.toml

if [ -n "${STORE_LABELS:-}" ]; then
  set -- "$@" --labels "$STORE_LABELS"
fi

echo "Starting $*"
exec "$@"
