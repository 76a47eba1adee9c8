#!/bin/bash
# Runs one Criterion program and makes its exit status trustworthy.
# Usage: [LANES=4|16] [VALIDATE=1] [NO_SKIPS=1] tests/run.sh PROGRAM [CRITERION OPTIONS...]
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
RELIGHTD=$(realpath -m "${RELIGHTD:-$(dirname "$1")/../relightd}")
export RELIGHTD

# Criterion counts a test as passed after a sanitizer's report, unless the report kills it.
export ASAN_OPTIONS=abort_on_error=1:allocator_may_return_null=1
export UBSAN_OPTIONS=halt_on_error=1:abort_on_error=1:print_stacktrace=1
export TSAN_OPTIONS=halt_on_error=1:abort_on_error=1:suppressions=$here/config/threads.supp

if [[ -n ${LANES:-} ]]; then
    export LP_NATIVE_VECTOR_WIDTH=$((LANES * 32)) RELIGHTD_DEVICE=cpu
fi
if [[ -n ${VALIDATE:-} ]]; then
    export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
    export VK_LAYER_SETTINGS_PATH=$here/config/vk_layer_settings.txt
fi

log=$(mktemp)
trap 'rm -f "$log" "$log.tap"' EXIT
fail() { echo "$1: $2" >&2 && exit 1; }

echo "== $*${LANES:+ with $LANES lanes}${VALIDATE:+ with the validation layers}"
# One test at a time, because Criterion loses time-outs when it runs several.
timeout --kill-after=10 "${TEST_SECONDS:-1500}" "$@" --jobs=1 --tap="$log.tap" 2>&1 </dev/null | tee "$log"

grep -Eq 'Tested: [1-9]' "$log" || fail "$1" "no test ran"
# Criterion's summary leaves skipped tests out. Those that a filter passed over "were skipped".
if grep '# SKIP' "$log.tap" | grep -Ev '(test|suite) was skipped$'; then
    [[ -z ${NO_SKIPS:-} ]] || fail "$1" "a test was skipped"
fi
if grep -Eq 'Validation (Error|Warning|Performance)|(ERROR|WARNING): [A-Za-z]+Sanitizer' "$log"; then
    fail "$1" "a validation layer or a sanitizer reported a fault"
fi
