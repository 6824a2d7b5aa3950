# shellcheck shell=bash disable=SC2034,SC2154
# Chooses the compilers for $system, and installs into $folder the tools that Debian has too old.

# Usage: from_conda_forge NAME PACKAGE...
from_conda_forge() {
    [ ! -d "$folder/$1/bin" ] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "This needs micromamba, from https://mamba.readthedocs.io, for its compiler and tools." >&2
        exit 1
    fi
    micromamba create --yes --quiet --no-pyc -p "$folder/$1" -c conda-forge "${@:2}"
}

link_flags="-static-libgcc -static-libstdc++ -Wl,--gc-sections"
if [ "$system" = windows ]; then # libheif and SRT need the threads of C++
    host=x86_64-w64-mingw32
    export CC=$host-gcc-posix CXX=$host-g++-posix AR=$host-ar STRIP=$host-strip RC=$host-windres
elif [ -n "${AUDITWHEEL_PLAT:-}" ]; then # a manylinux image, whose own compiler is the right one
    host=$(gcc -dumpmachine)
    export CC=gcc CXX=g++ AR=ar STRIP=strip
else # what this compiler makes runs with the glibc of 2018
    from_conda_forge toolchain gcc_impl_linux-64=14 gxx_impl_linux-64=14 sysroot_linux-64=2.28
    sed -i 's/-rpath [^ }]*//' "$folder"/toolchain/lib/gcc/*/*/specs # which names its own folder
    PATH=$PATH:$folder/toolchain/bin
    host=x86_64-conda-linux-gnu
    export CC=$host-gcc CXX=$host-g++ AR=$host-ar STRIP=$host-strip
fi
[ "$system" = windows ] || link_flags+=" -Wl,--exclude-libs,ALL"

if [ -z "${AUDITWHEEL_PLAT:-}" ]; then
    from_conda_forge python python=3.11 pip
    python=$folder/python/bin/python
    "$python" -m pip install --quiet --root-user-action=ignore --disable-pip-version-check \
        auditwheel==6.8.2 meson==1.13.1 patchelf==0.19.3.0 scikit-build-core==1.2.1 wheel==0.48.0
    mkdir -p "$folder/programs" # that environment's others would hide the system's
    ln -sf ../python/bin/{auditwheel,meson,patchelf} "$folder/programs"
    PATH=$folder/programs:$PATH
fi
