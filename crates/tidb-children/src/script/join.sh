# A PD with no data and none of these flags would found a cluster of its own.
if [ -f "$data/join" ]; then
  set -- "$@" "--join=$(sed 's/[^,=]*=//g' "$data/join")"
elif [ ! -d "$data/member/wal" ]; then
  ask new "$host:2380" '--(initial-cluster|join)='
  set -- "$@" "$answer"
fi
