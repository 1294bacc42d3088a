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
host=$pod.ledger-ticdc-peer.db.svc.east.example
pd=https://ledger-pd:2379

set -- /cdc \
  server \
  --addr=0.0.0.0:8301 \
  "--advertise-addr=$host:8301" \
  --gc-ttl=3600 \
  --log-file= \
  --log-level=info \
  "--pd=$pd" \
  --ca=/var/lib/ticdc-tls/ca.crt \
  --cert=/var/lib/ticdc-tls/tls.crt \
  --key=/var/lib/ticdc-tls/tls.key \
  --config=/etc/ticdc/ticdc.toml

echo "Starting $*"
exec "$@"
