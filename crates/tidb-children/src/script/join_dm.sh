# A master with no data and none of these flags would found a cluster of its own.
if [ -f "$data/join" ]; then
  set -- "$@" "--join=$(sed 's/[^,=]*=//g; s/:8291/:8261/g' "$data/join")"
elif [ ! -d "$data/member/wal" ]; then
  ask new "$host:8291" '--(initial-cluster|join)=' /dm
  set -- "$@" "$answer"
fi
