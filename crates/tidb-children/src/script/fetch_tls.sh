fetch() {
  curl --silent --show-error --fail --max-time 3 --cacert "$tls/ca.crt" --cert "$tls/tls.crt" --key "$tls/tls.key" "$1"
}
