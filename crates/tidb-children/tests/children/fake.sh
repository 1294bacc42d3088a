#!/bin/sh
# Plays the servers and the network tools for a start script, by the name that it is called by.
name=${0##*/}
case $name in
  wget | curl)
    echo "$name $*" >>"$ROOT/requests"
    reply=$ROOT/reply-$(grep -c '' "$ROOT/requests")
    [ "$(cat "$reply")" != hang ] || exec sleep 60
    cat "$reply"
    ;;
  dig) cat "$ROOT/addresses" ;;
  nslookup) printf 'Server: 10.96.0.10\nAddress: 10.96.0.10:53\n\n' && sed -n "s/^[0-9]/Name: $1\\nAddress: &/p" "$ROOT/addresses" ;;
  hostname) echo "10.0.0.7 fd00::7" ;;
  *)
    [ "$1" != --help ] || exec echo "${HELP:-}"
    printf '%s\0' "$name" "$@" >"$ROOT/command"
    exit "${STATUS:-0}"
    ;;
esac
