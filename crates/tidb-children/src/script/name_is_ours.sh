# A cached record may still lead to the last pod of this name.
name_is_ours() {
  ours=$(hostname -I 2>/dev/null || hostname -i)
  for address in $(addresses_of "$host"); do
    case " $ours " in *" $address "*) return 0 ;; esac
  done
  return 1
}
