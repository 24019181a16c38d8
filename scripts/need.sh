# shellcheck shell=sh
# Sourced by the other scripts.

missing=''
packages=''

# want COMMAND PACKAGE...: notes the Debian packages if the command is missing.
want() {
    command -v "$1" >/dev/null 2>&1 || note_missing "$@"
}

# want_library FILE PACKAGE...: the same for a shared library.
want_library() {
    PATH="$PATH:/sbin:/usr/sbin" ldconfig -p | grep -qF "$1" || note_missing "$@"
}

note_missing() {
    missing="$missing $1"
    shift
    packages="$packages $*"
}

# Installs all that was noted, or names it all.
provide() {
    [ -n "$packages" ] || return 0
    if [ "$(id -u)" = 0 ]; then
        as_root=
    elif sudo -n true 2>/dev/null; then
        as_root="sudo -n"
    else
        as_root=unavailable
    fi
    if [ "$as_root" = unavailable ] || ! command -v apt-get >/dev/null 2>&1; then
        echo "error: missing:$missing" >&2
        echo "help: on Debian or Ubuntu, run: sudo apt-get install$packages" >&2
        exit 1
    fi
    [ -n "${has_package_lists:-}" ] || $as_root apt-get update -qq
    has_package_lists=yes
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages
    missing='' packages=''
}

# need COMMAND PACKAGE...: `want`, and then `provide`.
need() {
    want "$@"
    provide
}
