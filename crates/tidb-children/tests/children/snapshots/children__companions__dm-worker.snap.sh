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
host=$pod.side-dm-worker-peer

set -- /dm-worker \
  "--name=$pod" \
  --join=side-dm-master:8261 \
  "--advertise-addr=$host:8262" \
  --worker-addr=0.0.0.0:8262 \
  --config=/etc/dm-worker/dm-worker.toml

echo "Starting $*"
exec "$@"
