#!/bin/sh
# The examples print what their comments promise.
. "${srcdir:?}/tests/support/tap.sh"

inspect() {
    examples/inspect >"$scratch/log" && cat "$scratch/log" &&
        grep -q 'constant primes: 16 bytes, filled' "$scratch/log" &&
        grep -q "'primes' in .*inspect.cu, from byte 8" "$scratch/log"
}

per_thread() {
    examples/per_thread >"$scratch/log" && cat "$scratch/log" &&
        grep -q '^without CUONCE_PER_THREAD: [1-9][0-9]* of 1600 ' "$scratch/log" &&
        grep -q '^with CUONCE_PER_THREAD: 0 of 1600 ' "$scratch/log"
}

large_table() {
    prints "50000 entries, the last 2499900001
table went with its context
50000 entries, the last 2499900001
table freed" env CUDA_VISIBLE_DEVICES="${first_gpu:-0}" \
        examples/large_table/main examples/large_table/.libs/table.so
}

first_gpu=${CUDA_VISIBLE_DEVICES%%,*}
zeros='one 0, half 0, tolerance 0'
cured='one 1, half 0.5, tolerance 1e-15'
several='N = 5, a = 10.466
N * a = 52.33'

check_on_gpu 'a constructor fails' prints "constructor, ONE: cudaErrorInvalidSymbol
constructor, HALF: cudaErrorInvalidSymbol
constructor, TOLERANCE: cudaErrorInvalidSymbol
$zeros
$zeros" examples/before_main/constructor
check_on_gpu 'CUONCE_BIND makes that constructor work, also after a reset' prints "$cured
$cured" examples/before_main/bind
check_on_gpu 'CUONCE_DECLARE replaces the constructor' prints "$cured" examples/before_main/declared_reader
check_on_gpu "workers read each other's values, unless the symbol is per thread" per_thread
check_on_gpu 'a float from a host variable' prints 'host: 2.5
kernel: 2.5' examples/host_variable
check_on_gpu 'a parameter struct' prints '100 steps at 9.81
250 steps at 1.62' examples/parameters/main
check_on_gpu 'an array' prints '90 50 100' examples/array
check_on_gpu 'several files' prints "$several" examples/several_files/main
check_on_gpu 'several files with -rdc' prints "$several" examples/several_files/main_rdc
check_on_gpu 'scopes' prints '100 200 300 400' examples/scopes
check_on_gpu 'a singleton' prints 'call 1 in this context
call 2 in this context
call 1 in this context' examples/singleton
check_on_gpu 'a hook for each file' prints 'area 9
volume 27' examples/per_file/main
check_on_gpu 'writes at an offset' prints '2 3 1 1 1
2 3 1 8 9' examples/partial
check_on_gpu 'puts at an offset, from the host and the device' prints '1 20 3
1 20 30
1 2 3' examples/put_at
check_on_gpu 'a value for each GPU' prints 'GPU 0 starts at row 1000
GPU 0 starts at row 1500' env CUDA_VISIBLE_DEVICES="${first_gpu:-0}" examples/per_context
if [ -x examples/attach ]; then
    check_on_gpu 'code from NVRTC' prints '9.81
1.62' examples/attach
else
    skip 'code from NVRTC' 'it needs NVRTC, of CUDA 12.8 or later'
fi
check_on_gpu 'report and verify' inspect
[ ! -x examples/large_table/main ] || check_on_gpu 'a large table' large_table

if [ -n "$NVCC" ]; then
    for example in before_main/declared_reader host_variable parameters/main array \
        several_files/main several_files/main_rdc scopes singleton inspect per_file/main partial put_at; do
        check "$example says when there is no GPU" \
            fails_with CUONCE_NO_DEVICE env CUDA_VISIBLE_DEVICES= "examples/$example"
    done
    check 'before_main/bind, which has no hook, says that its launch was refused' \
        fails_with 'cuonce: a launch was refused' env CUDA_VISIBLE_DEVICES= examples/before_main/bind
fi
finish
