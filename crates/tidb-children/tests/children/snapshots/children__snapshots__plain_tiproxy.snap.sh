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
host=$pod.orders-tiproxy-peer.db.svc

set -- /bin/tiproxy \
  --config=/etc/proxy/proxy.toml

# Early releases lack the flag.
case $("$1" --help) in *--advertise-addr*) set -- "$@" "--advertise-addr=$host" ;; esac

echo "Starting $*"
exec "$@"
