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
pd=west-pd:2379

discovery=http://west-discovery.db:10261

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

ask verify "$pd" ''
pd=$answer
sed -i "s|\"PD_ADDR\"|\"$pd\"|g" /data0/config.toml /data0/proxy.toml

set -- /tiflash/tiflash \
  server \
  --config-file \
  /data0/config.toml

echo "Starting $*"
exec "$@"
