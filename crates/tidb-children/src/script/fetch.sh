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
