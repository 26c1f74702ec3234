# What the examples share: nodes on loopback in a temporary directory, which end with the script.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
"$root/edgewise" --help >/dev/null # Builds the product, if need be.
bin=$root/cli/target/unchecked/current/bin
work=$(mktemp -d)
export PATH=$bin:$PATH EDGEWISE_HOME=$work EDGEWISE_JAVA_OPTS=-XX:TieredStopAtLevel=1
EDGEWISE_TOKEN=$(python3 -c 'import secrets; print(secrets.token_hex())')
export EDGEWISE_TOKEN

clean_up() {
  jobs -p | xargs -r kill
  wait
  for machine in "$work"/*/cloud/*; do
    EDGEWISE_CLOUD_DIR=${machine%/*} EDGEWISE_MACHINE=${machine##*/} edgewise-local-cloud down
  done
  rm -rf "$work"
}
trap clean_up EXIT

# await_address PID LOG prints the first address that the process logs.
await_address() {
  until grep -soE -m1 'http://127\.0\.0\.1:[0-9]+' "$2"; do
    kill -0 "$1" || { cat "$2" >&2 && return 1; }
    sleep 0.2
  done
}

# start node|coordinator NAME [FLAG...] sets EDGEWISE_URL once it is ready. The port is $http_port, or a free one.
start() {
  : >"$work/$2.log" # Or a restart could be taken for ready by its old log.
  edgewise "$1" --name "$2" --data-dir "$work/$2" --http-port "${http_port:-0}" --cluster-port 0 "${@:3}" >"$work/$2.log" 2>&1 &
  EDGEWISE_URL=$(await_address $! "$work/$2.log")
  export EDGEWISE_URL
}

# await_nodes COUNT returns once the node that was started last sees that many up.
await_nodes() {
  local deadline=$((SECONDS + 120))
  until [[ $(edgewise nodes | grep -c ' up ') == "$1" ]]; do
    kill -0 $! && ((SECONDS < deadline)) || { cat "$work"/*.log >&2 && exit 1; }
    sleep 0.2
  done
}
