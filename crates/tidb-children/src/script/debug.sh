if grep -qs '^runmode="debug"$' /etc/podinfo/annotations; then
  echo "The pod is annotated runmode=debug, so the server is not started."
  idle
fi

# shellcheck disable=SC3028 # The container runtime sets HOSTNAME.
pod=${POD_NAME:-$HOSTNAME}
