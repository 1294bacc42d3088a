if [ -n "${STORE_LABELS:-}" ]; then
  set -- "$@" --labels "$STORE_LABELS"
fi
