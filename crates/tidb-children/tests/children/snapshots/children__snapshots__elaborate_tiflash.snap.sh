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
host=$pod.ledger-tiflash-peer.db.svc.east.example
pd=ledger-pd:2379

set -- /tiflash/tiflash \
  server \
  --config-file \
  /etc/tiflash/config_templ.toml \
  -- \
  "--flash.proxy.advertise-addr=$host:20170" \
  "--flash.proxy.advertise-status-addr=$host:20292" \
  "--flash.service_addr=$host:3930" \
  "--raft.pd_addr=$pd"

if [ -n "${STORE_LABELS:-}" ]; then
  set -- "$@" --labels "$STORE_LABELS"
fi

echo "Starting $*"
exec "$@"
