#!/bin/bash
# Runs libFuzzer programs in turn. Usage: [FUZZ_SECONDS=60] [FUZZ_SEEDS=FOLDERS] fuzz.sh PROGRAM...
# What each one learns is kept beside it, in PROGRAM.corpus, as is any input that breaks it.
set -euo pipefail

export UBSAN_OPTIONS=print_stacktrace=1
for program; do
    name=$(basename "$program")
    read -ra inputs <<<"${FUZZ_SEEDS:-}"
    if [[ -d tests/fuzz/seeds/$name ]]; then inputs+=("tests/fuzz/seeds/$name"); fi
    if [[ -f tests/fuzz/$name.dict ]]; then inputs+=("-dict=tests/fuzz/$name.dict"); fi
    mkdir -p "$program.corpus"
    echo "== $name"
    "$program" -max_total_time="${FUZZ_SECONDS:-60}" -timeout=20 -max_len=65536 -verbosity=0 \
        -print_funcs=0 -print_final_stats=1 -artifact_prefix="$program." \
        "$program.corpus" "${inputs[@]}"
done
