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
host=$pod.side-ng-monitoring.db

set -- /ng-monitoring-server \
  --pd.endpoints=orders-pd.db:2379 \
  "--advertise-address=$host:12020" \
  --config=/etc/ng-monitoring/ng-monitoring.toml \
  --storage.path=/var/lib/ng-monitoring

echo "Starting $*"
exec "$@"
