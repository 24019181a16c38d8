# Sourced by the other scripts.

# need COMMAND PACKAGE...: installs the Debian packages if the command is missing, or names them.
need() {
    command -v "$1" >/dev/null 2>&1 && return
    missing=$1
    shift
    if [ "$(id -u)" = 0 ]; then
        as_root=
    elif sudo -n true 2>/dev/null; then
        as_root="sudo -n"
    else
        as_root=unavailable
    fi
    if [ "$as_root" = unavailable ] || ! command -v apt-get >/dev/null 2>&1; then
        echo "error: \`$missing\` is missing; on Debian or Ubuntu, install: $*" >&2
        exit 1
    fi
    $as_root apt-get update -qq
    $as_root apt-get install -y -qq --no-install-recommends "$@"
}
