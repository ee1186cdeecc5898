# shellcheck shell=bash
# What the scripts here share: servers on free ports that end with the script, and checks.

# shellcheck source=bin/lib.sh
source bin/lib.sh
work=$(mktemp -d)

clean_up() {
  local status=$? job
  for job in $(jobs -pr); do
    disown "$job"
    kill -KILL "$job" 2>/dev/null || true
  done
  if [ "$status" != 0 ]; then tail -v -n 30 "$work"/*.log >&2 || true; fi
  rm -rf "$work"
}
trap clean_up EXIT

# within SECONDS COMMAND...: repeats the command until it succeeds.
within() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@"; do
    [ "$SECONDS" -lt "$deadline" ] || die "FAILED: gave up waiting for: $*"
    sleep 0.1
  done
}

# start NAME COMMAND...: starts a server that prints its address to $work/NAME.log. Sets pid and port.
# shellcheck disable=SC2034 # The callers read them.
start() {
  local log="$work/$1.log"
  shift
  : >"$log"
  # A background job would otherwise ignore Ctrl-C.
  env --default-signal=INT "$@" >>"$log" 2>&1 &
  pid=$!
  within 20 grep -q '127\.0\.0\.1:[0-9]' "$log"
  port=$(sed -n 's/.*127\.0\.0\.1:\([0-9]*\).*/\1/p' "$log" | head -n 1)
}

has_ended() {
  ! kill -0 "$1" 2>/dev/null
}

# check PROMISE EXPECTED ACTUAL
check() {
  [ "$2" = "$3" ] || die "FAILED: $1"$'\n'"expected: ${2:0:500}"$'\n'"but got:  ${3:0:500}"
  echo "ok  $1"
}

redis() {
  timeout 30 redis-cli -h 127.0.0.1 -p "$port" "$@"
}

# replies EXPECTED WORD...: whether the cache server gives that reply to that request.
replies() {
  [ "$(redis "${@:2}")" = "$1" ]
}

# make_certificate NAME: makes cert.pem, key.pem and keys.p12 in $work, for a name such as DNS:localhost.
make_certificate() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost \
    -addext "subjectAltName=$1" -keyout "$work/key.pem" -out "$work/cert.pem" 2>"$work/keys.log"
  openssl pkcs12 -export -in "$work/cert.pem" -inkey "$work/key.pem" -passout pass:secret -out "$work/keys.p12"
}
