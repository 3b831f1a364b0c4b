# Sourced by the scripts that start servers. It restarts the script in namespaces of its own, where the
# only network is loopback and every process ends with the script, and gives it a scratch folder, $work.
set -euo pipefail
PATH=$PATH:/usr/sbin

if [ $$ != 1 ] || [ -z "${BNEAT_SANDBOX:-}" ]; then
    if [ $# = 0 ] || [ "$(id -u)" != 0 ]; then
        echo "usage, as root: $0 COMMAND [ARGUMENT...]" >&2
        exit 2
    fi
    BNEAT_SANDBOX=$(mktemp -d)
    export BNEAT_SANDBOX
    trap 'rm -rf "$BNEAT_SANDBOX"' EXIT
    unshare --net --uts --pid --fork --kill-child --mount-proc "$0" "$@"
    exit
fi

work=$BNEAT_SANDBOX
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # glibc resolves no IPv4 name while 127.0.0.1 is the only address

# wait_for WHAT COMMAND...: until the command succeeds, for a minute at most.
wait_for() {
    local deadline=$((SECONDS + 60))
    until "${@:2}" >/dev/null 2>&1; do
        if ((SECONDS > deadline)); then
            echo "error: $1 did not start" >&2
            tail -n 20 "$work"/*.log >&2
            exit 1
        fi
        sleep 0.3
    done
}
