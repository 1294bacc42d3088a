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
host=$pod.side-dm-master-peer
scheme=http
data=/var/lib/dm-master

# Images differ in their tools, and some builds of nslookup ignore the search domains.
addresses_of() {
  for tool in "$lookup" getent nslookup; do
    if command -v "$tool" >/dev/null; then break; fi
  done
  case $tool in
    dig) dig +search +short "$1" A "$1" AAAA | grep '^[0-9a-f.:]*$' ;;
    getent) getent ahosts "$1" | sed 's/ .*//' ;;
    nslookup)
      zones=$(sed -n 's/^search//p' /etc/resolv.conf)
      for zone in $zones ''; do
        nslookup "$1${zone:+.$zone}" 2>/dev/null | sed -n '/^Name:/,$s/^Address[ 0-9]*: *\([^ ]*\).*/\1/p' | grep . && break
      done
      ;;
  esac
}

wait_until() {
  left=$2
  until "$1"; do
    if [ "$left" -le 0 ]; then
      echo "$host does not resolve to this pod after $2 s." >&2
      exit 1
    fi
    left=$((left - 1))
    sleep 1
  done
}

name_resolves() {
  [ -n "$(addresses_of "$host")" ]
}

lookup=nslookup
timeout=30
wait_until name_resolves "$timeout"

set -- /dm-master \
  "--data-dir=$data" \
  "--name=$pod" \
  "--peer-urls=$scheme://0.0.0.0:8291" \
  "--advertise-peer-urls=$scheme://$host:8291" \
  --master-addr=:8261 \
  "--advertise-addr=$host:8261" \
  --config=/etc/dm-master/dm-master.toml

discovery=http://side-dm-discovery.db:10261

# Builds of wget and of timeout disagree on how to set a limit.
fetch() {
  wget -q -O - "$1" &
  request=$!
  (sleep 3 && kill "$request") >/dev/null 2>&1 &
  watchdog=$!
  wait "$request" && outcome=0 || outcome=$?
  kill "$watchdog" 2>/dev/null || :
  return "$outcome"
}

# Repeats a question until $answer is one word with the given beginning.
ask() {
  question=$discovery/$1/$(echo "$2" | base64 | tr -d '\n')${4-}
  until answer=$(fetch "$question") && ! printf '%s\n' "$answer" | grep -Evq "^${3}[][A-Za-z0-9_.:,/=-]+\$"; do
    echo "Waiting for an answer from $discovery." >&2
    sleep 1
  done
}

# A master with no data and none of these flags would found a cluster of its own.
if [ -f "$data/join" ]; then
  set -- "$@" "--join=$(sed 's/[^,=]*=//g; s/:8291/:8261/g' "$data/join")"
elif [ ! -d "$data/member/wal" ]; then
  ask new "$host:8291" '--(initial-cluster|join)=' /dm
  set -- "$@" "$answer"
fi

echo "Starting $*"
exec "$@"
