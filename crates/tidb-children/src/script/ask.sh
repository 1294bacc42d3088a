# Repeats a question until $answer is one word with the given beginning.
ask() {
  question=$discovery/$1/$(echo "$2" | base64 | tr -d '\n')${4-}
  until answer=$(fetch "$question") && ! printf '%s\n' "$answer" | grep -Evq "^${3}[][A-Za-z0-9_.:,/=-]+\$"; do
    echo "Waiting for an answer from $discovery." >&2
    sleep 1
  done
}
