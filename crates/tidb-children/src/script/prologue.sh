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
