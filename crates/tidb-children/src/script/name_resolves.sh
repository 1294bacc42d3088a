name_resolves() {
  [ -n "$(addresses_of "$host")" ]
}
