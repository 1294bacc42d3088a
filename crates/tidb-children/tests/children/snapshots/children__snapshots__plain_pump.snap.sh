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
host=$pod.orders-pump
pd=http://orders-pd:2379

set -- /pump \
  "-pd-urls=$pd" \
  -L=info \
  "-advertise-addr=$host:8250" \
  -config=/etc/pump/pump.toml \
  -data-dir=/data \
  -log-file=

echo "Starting $*"
"$@" &
server=$!
trap 'kill "$server"; wait "$server"; exit' TERM
wait "$server"
trap 'exit 143' TERM

# Started again, a Pump that was taken offline would come back online.
echo "Pump is offline, and its pod can be removed."
idle
