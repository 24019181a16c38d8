# Sourced by the other scripts.

# need COMMAND PACKAGE...: installs the Debian packages if the command is missing, or names them.
need() {
    command -v "$1" >/dev/null 2>&1 || provide "$@"
}

# need_library FILE PACKAGE...: the same for a shared library.
need_library() {
    PATH="$PATH:/sbin:/usr/sbin" ldconfig -p | grep -qF "$1" || provide "$@"
}

provide() {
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
    [ -n "${has_package_lists:-}" ] || $as_root apt-get update -qq
    has_package_lists=yes
    $as_root apt-get install -y -qq --no-install-recommends "$@"
}
