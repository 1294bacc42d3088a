# shellcheck disable=SC3028 # The container runtime sets HOSTNAME.
pod=${POD_NAME:-$HOSTNAME}
