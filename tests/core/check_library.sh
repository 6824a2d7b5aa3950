#!/bin/sh
# Checks of the built library and its headers. Usage: check_library.sh CHECK ARGUMENTS...
set -eu

fail() {
    echo "$@"
    exit 1
}

# COMPILER LANGUAGE STANDARD INCLUDE_DIR [FLAG...]
headers_compile_alone() {
    command -v "$1" >/dev/null || exit 77
    compiler="$1 -x $2 -std=$3"
    folder=$4
    shift 4
    for header in "$folder"/yuvfuse/*.h; do
        case ${header##*/}:$compiler in d3d*mingw*) ;; d3d*) continue ;; esac
        echo "#include <yuvfuse/${header##*/}>" |
            $compiler -I "$folder" "$@" -Wall -Wextra -pedantic -Werror -fsyntax-only -
    done
}

# LIBRARY
needs_only_the_c_library() {
    needed=$(readelf --dynamic "$1" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p')
    echo "$needed" | grep -q '^libc\.' || fail "cannot read what $1 needs"
    ! echo "$needed" | grep -Ev '^(libc|libm|libpthread|libdl)\.so|^ld-linux' ||
        fail "those are needed too"
}

# LIBRARY
neither_prints_nor_aborts() {
    imported=$(nm --dynamic --undefined-only "$1")
    ! echo "$imported" | grep -E ' _*(v?f?printf|f?puts|perror|abort|exit|assert_fail)(_chk)?\b' ||
        fail "those are called"
}

# LIBRARY
is_at_most_6_megabytes() {
    stripped=$(mktemp)
    trap 'rm -f "$stripped"' EXIT
    strip -o "$stripped" "$1"
    bytes=$(wc -c <"$stripped")
    echo "$bytes bytes, stripped"
    [ "$bytes" -le 6000000 ]
}

"$@"
