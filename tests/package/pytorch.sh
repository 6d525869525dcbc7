#!/bin/sh
. "${srcdir:?}/tests/package/consumer.sh"

# in_pytorch NAME COMMAND...
in_pytorch() {
    if python3 -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("torch"))' 2>/dev/null; then
        check_on_gpu "$@"
    else
        skip "$1" 'python3 has no PyTorch'
    fi
}

extension() (
    take_manual_files && "$srcdir/pkg/amalgamate" "$scratch" && cd "$scratch" &&
        grep -q cuonce_ensure scale.cu && sed -i '/cuonce_ensure/d' scale.cu &&
        prints '[2.5, 2.5, 2.5]' env TORCH_EXTENSIONS_DIR="$scratch/extensions" python3 scale.py
)

in_pytorch "the manual's extension builds from the two files, and runs with no hook" extension
: "${libdir:=$PWD/.libs}"
if [ -f "$libdir/libextrange.so" ]; then
    in_pytorch 'the first call is inside torch.cuda.graph' python3 "$srcdir/tests/package/pytorch.py" "$libdir" graph
    in_pytorch 'the first calls come from a Python thread pool' python3 "$srcdir/tests/package/pytorch.py" "$libdir" pool
fi
finish
