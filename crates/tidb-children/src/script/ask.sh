# Repeats a question until discovery gives one word that matches a pattern.
ask() {
  question=$discovery/$1/$(echo "$2" | base64 | tr -d '\n')
  until answer=$(fetch "$question") && [ -n "$answer" ] && ! printf '%s\n' "$answer" | grep -Evq "^$3[][A-Za-z0-9_.:,/=-]+\$"; do
    echo "Waiting for an answer from $discovery." >&2
    sleep 1
  done
  printf '%s\n' "$answer"
}
