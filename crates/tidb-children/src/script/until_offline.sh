echo "Starting $*"
"$@" &
server=$!
trap 'kill "$server"; wait "$server"; exit' TERM
wait "$server"
trap 'exit 143' TERM

# Started again, a Pump that was taken offline would come back online.
echo "Pump is offline, and its pod can be removed."
idle
