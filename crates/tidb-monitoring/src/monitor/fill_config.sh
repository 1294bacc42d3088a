#!/bin/sh
set -eu
sed -e "s/[$](SHARD)/$SHARD/g" \
  -e "s/[$](NAMESPACE)/$NAMESPACE/g; s/[$]NAMESPACE/$NAMESPACE/g" \
  -e "s/[$](POD_NAME)/$POD_NAME/g; s/[$]POD_NAME/$POD_NAME/g" \
  /etc/prometheus/config/prometheus.yml >/etc/prometheus/config_out/prometheus.yml
exec "$0" "$@"
