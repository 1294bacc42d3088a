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
