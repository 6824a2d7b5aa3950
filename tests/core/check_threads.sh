#!/bin/sh
# Builds the library under ThreadSanitizer, and has eight threads share a context: on the CPU, and
# on the stand-in for HIP, whose back end is also CUDA's. Usage: check_threads.sh COMPILER FOLDER
set -eu
source=$(realpath "$(dirname "$0")/../..")
mkdir -p "$2"
cd "$2"

# Older run times need addresses that are not randomised.
run() { setarch -R "$@"; }
echo 'int main(void) { return 0; }' | "$1" -fsanitize=thread -x c -o empty - && run ./empty || exit 77

cmake -S "$source" -B . --log-level=WARNING -DCMAKE_C_COMPILER="$1" -DCMAKE_C_FLAGS_RELEASE=-O1 \
    -DYF_SANITIZE=thread -DYF_PARTS=OFF -DYF_TESTS=ON -DYF_HIP=AUTO
cmake --build . --parallel 2 --target test_contexts
run tests/test_contexts cpu 'threads_*'

[ -d tests/emulator/CMakeFiles/hiprtc7-emulator.dir ] || exit 77
cmake --build . --parallel 2 --target hiprtc7-emulator
run env LD_LIBRARY_PATH=tests/emulator/hip7 tests/test_contexts hip 'threads_*'
