#!/bin/sh
# Runs the batches in this folder on the GPU, and compares with the interpreter's results.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cc -O2 runner.c -o "$work/runner" -ldl

# The driver's compiler is the cost, so every core takes batches.
# shellcheck disable=SC2016
printf '%s\n' *.so.gz | sed 's/\.so\.gz$//' | xargs -P "$(nproc)" -I{} sh -c '
    gzip -dc "$1.so.gz" >"$2/$1.so"
    gzip -dc "$1.calls.gz" | "$2/runner" cuda "$2/$1.so" >"$2/$1.out" 2>&1 ||
        { echo "$1 ended early:"; tail -n 2 "$2/$1.out"; }
' sh {} "$work"

sort ./*.expected >"$work/expected"
cat "$work"/*.out | grep '^result ' | sort >"$work/found"
wrong=$(comm -23 "$work/expected" "$work/found" | wc -l)
diff "$work/expected" "$work/found" | grep '^[<>]' | cut -c 1-150 | head -n 60
echo "$wrong of $(wc -l <"$work/expected") calls disagree"
[ "$wrong" -eq 0 ]
